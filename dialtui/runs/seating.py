"""Which waiting runs start, and where: a pure function of what the machine was measured to have."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from dialtui.runs.gpus import Gpu, visible
from dialtui.runs.tickets import Ticket

MOST_THREADS = 16  # a step is about 100 images, too little work to share out further
RUNS_A_GPU = 4
_IDLE_GPU_BYTES = 1_500_000_000  # what a driver and a desktop may hold of an unused GPU
_GPU_WORKER_BYTES = 2_000_000_000  # of the host's memory


@dataclass(frozen=True)
class Machine:
    cores: int
    memory: int
    free_memory: int
    gpus: Sequence[Gpu] = ()


@dataclass(frozen=True)
class Seat:
    ticket: Ticket
    device: str  # as the worker knows it
    threads: int
    gpu: str = ""  # its UUID
    settled: bool = False  # it has trained, so its memory is in what was measured

    @property
    def host_memory(self) -> int:
        return _GPU_WORKER_BYTES if self.gpu else self.ticket.memory


def arrange(
    waiting: Iterable[Ticket], seats: Sequence[Seat], machine: Machine
) -> tuple[list[Seat], list[Seat]]:
    """The seats to fill, and those whose runs must go back to the queue for a single run's sake."""
    new: list[Seat] = []
    leaving: list[Seat] = []
    blocked = set()  # no run overtakes another that waits for the same devices
    for ticket in waiting:
        line = (
            wants_gpu(ticket) and ticket.devices,
            ticket.environment.get("CUDA_VISIBLE_DEVICES"),
        )
        if line in blocked:
            continue
        if seat := _seat(ticket, [*seats, *new], machine):
            new.append(seat)
            continue
        blocked.add(line)
        if ticket.alone and (leaving := _in_the_way(ticket, [*seats, *new], machine)):
            break
    return new, leaving


def wants_gpu(ticket: Ticket) -> bool:
    return ticket.devices[0].startswith("cuda")


def threads_for(ticket: Ticket, cores: int, memory: int) -> int:
    """It depends on nothing that changes, so the same command gives the same arithmetic."""
    at_once = min(ticket.width, ticket.jobs or cores, cores, memory // ticket.memory)
    return ticket.threads or max(1, min(cores // max(1, at_once), MOST_THREADS))


def is_others(gpu: Gpu, own_runs: int = 0) -> bool:
    """Whether someone else is using it. From a container, only their memory may show."""
    return gpu.processes > own_runs or (not own_runs and gpu.total - gpu.free > _IDLE_GPU_BYTES)


def _seat(ticket: Ticket, seats: Sequence[Seat], machine: Machine) -> Seat | None:
    caps = (other.jobs for other in (ticket, *(seat.ticket for seat in seats)))
    if any(cap and len(seats) >= cap for cap in caps):
        return None
    room = machine.free_memory - sum(seat.host_memory for seat in seats if not seat.settled)
    if wants_gpu(ticket):
        can_share = len(seats) < machine.cores and room >= _GPU_WORKER_BYTES
        return _gpu_seat(ticket, seats, machine, can_share)
    threads = threads_for(ticket, machine.cores, machine.memory)
    taken = sum(seat.threads for seat in seats if not seat.gpu)
    # A run with the CPU to itself starts whatever it needs: waiting would gain it nothing.
    if taken and (taken + threads > machine.cores or room < ticket.memory):
        return None
    return Seat(ticket, ticket.devices[0], threads)


def _gpu_seat(
    ticket: Ticket, seats: Sequence[Seat], machine: Machine, can_share: bool
) -> Seat | None:
    options = []
    for number, gpu in _allowed(ticket, seats, machine).items():
        own = [seat for seat in seats if seat.gpu == gpu.uuid]
        room = gpu.free - sum(seat.ticket.memory for seat in own if not seat.settled)
        has_room = not gpu.exclusive and len(own) < RUNS_A_GPU and room >= ticket.memory
        if not own or (can_share and has_room):
            options.append((len(own), -room, number, gpu.uuid))
    if not options:
        return None
    *_, number, uuid = min(options)
    return Seat(ticket, f"cuda:{number}", ticket.threads or 1, uuid)


def _allowed(ticket: Ticket, seats: Sequence[Seat], machine: Machine) -> dict[int, Gpu]:
    """By CUDA's numbers: the named GPUs, or those that nobody else is using, or the freest."""
    gpus = dict(enumerate(visible(machine.gpus, ticket.environment)))
    named = [int(device[5:]) for device in ticket.devices if device != "cuda"]
    if named or not gpus:  # one that NVML does not know has no room to share
        return {number: gpus.get(number, Gpu(f"cuda:{number}")) for number in named or [0]}
    own = {n: sum(seat.gpu == gpu.uuid for seat in seats) for n, gpu in gpus.items()}
    unused = {n: gpu for n, gpu in gpus.items() if not is_others(gpu, own[n])}
    # Once on a shared GPU, stay there, or each run would make another the freest.
    freest = max(gpus, key=lambda n: (own[n], not gpus[n].exclusive, gpus[n].free))
    return unused or {freest: gpus[freest]}


def _in_the_way(ticket: Ticket, seats: Sequence[Seat], machine: Machine) -> list[Seat]:
    """As few of a sweep's runs as will make room. The latest to start go first."""

    def fits_without(leaving: list[Seat]) -> bool:
        staying = [seat for seat in seats if seat not in leaving]
        return _seat(ticket, staying, _vacated(machine, leaving)) is not None

    leaving = [seat for seat in seats if not seat.ticket.alone]
    if not fits_without(leaving):
        return []
    for seat in list(leaving):
        if fits_without(fewer := [other for other in leaving if other is not seat]):
            leaving = fewer
    return leaving


def _vacated(machine: Machine, leaving: list[Seat]) -> Machine:
    measured, gpus = [seat for seat in leaving if seat.settled], []
    for gpu in machine.gpus:
        freed = [seat.ticket.memory for seat in measured if seat.gpu == gpu.uuid]
        gpus.append(replace(gpu, free=gpu.free + sum(freed), processes=gpu.processes - len(freed)))
    free_memory = machine.free_memory + sum(seat.host_memory for seat in measured)
    return replace(machine, free_memory=free_memory, gpus=gpus)
