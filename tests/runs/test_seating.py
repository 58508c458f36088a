"""Placement on machines that are described, not owned."""

from dataclasses import replace

import pytest

from dialtui import cgroups
from dialtui.processes import usable_cores, usable_memory
from dialtui.runs.cluster.shares import share_for
from dialtui.runs.gpus import Gpu, visible
from dialtui.runs.placement import Placement
from dialtui.runs.seating import Machine, Seat, arrange
from dialtui.runs.tickets import Ticket

GB = 10**9


def sweep(runs, *devices, jobs=None, memory=GB, threads=None, listed=None):
    environment = {} if listed is None else {"CUDA_VISIBLE_DEVICES": listed}
    common = (devices or ("cpu",), jobs, runs == 1, runs, memory, threads)
    return [Ticket(f"{n} of {runs}", *common, environment=environment) for n in range(runs)]


def box(*gpus, cores=32, memory=256 * GB):
    """Each GPU is given as the gigabytes and the processes that are on it."""
    made = [
        Gpu(f"GPU-{n}a", total=24 * GB, free=int((24 - used) * GB), processes=processes)
        for n, (used, processes) in enumerate(gpus)
    ]
    return Machine(cores, memory, memory, made)


def devices(tickets, machine, seats=()):
    return [seat.device for seat in arrange(tickets, seats, machine)[0]]


@pytest.mark.parametrize(
    ("tickets", "threads"),
    [
        (sweep(200), [1] * 8),
        (sweep(1), [8]),
        (sweep(2), [4, 4]),
        (sweep(200, jobs=2), [4, 4]),
        (sweep(200, jobs=99), [1] * 8),
        (sweep(200, threads=3), [3, 3]),
        (sweep(200, memory=8 * GB), [2] * 4),
        (sweep(200, memory=99 * GB), [8]),
    ],
)
def test_cores_are_split_among_runs_as_memory_permits(tickets, threads):
    new, _ = arrange(tickets, [], box(cores=8, memory=32 * GB))
    assert [seat.threads for seat in new] == threads


def test_memory_that_others_hold_delays_runs_but_does_not_change_their_threads():
    new, _ = arrange(sweep(200), [], replace(box(cores=8), free_memory=3 * GB))
    assert [seat.threads for seat in new] == [1, 1, 1]


def test_a_sweep_spreads_over_unused_gpus_and_then_shares_them():
    machine = box((0.5, 0), (1, 1), (0.5, 0), (9, 0))  # the last one's user is out of sight
    assert devices(sweep(200, "cuda"), machine) == ["cuda:0", "cuda:2"] * 4
    assert devices(sweep(200, "cuda", jobs=3), machine) == ["cuda:0", "cuda:2", "cuda:0"]
    assert devices(sweep(200, "cuda", memory=10 * GB), machine) == ["cuda:0", "cuda:2"] * 2


def test_with_none_unused_runs_take_the_freest_gpu_and_keep_to_it():
    first, *rest = sweep(200, "cuda", memory=3 * GB)
    assert devices([first, *rest], box((16, 1), (14, 2), (20, 1))) == ["cuda:1"] * 3
    seat = Seat(first, "cuda:1", 1, "GPU-1a", settled=True)
    assert devices(rest, box((16, 1), (17, 3), (20, 1)), [seat]) == ["cuda:1"] * 2


def test_own_runs_do_not_make_a_gpu_look_taken_but_a_newcomer_does():
    first, *rest = sweep(3, "cuda")
    seat = Seat(first, "cuda:0", 1, "GPU-0a", settled=True)
    assert devices(rest, box((3, 1), (5, 1)), [seat]) == ["cuda:0"] * 2
    assert devices(rest, box((6, 2), (0, 0)), [seat]) == ["cuda:1"] * 2


def test_numbers_are_those_of_cuda_visible_devices():
    machine = box((0, 0), (0, 0), (5, 1), (0, 0))
    new, _ = arrange(sweep(2, "cuda", listed="2,3"), [], machine)
    assert [(seat.device, seat.gpu) for seat in new] == [("cuda:1", "GPU-3a")] * 2
    assert devices(sweep(2, "cuda:0", listed="2,3"), machine) == ["cuda:0"] * 2  # named, so used


@pytest.mark.parametrize(
    ("listed", "uuids"),
    [
        ("2, 0", ["GPU-2a", "GPU-0a"]),
        ("", []),
        ("0,2,-1,1", ["GPU-0a", "GPU-2a"]),
        ("1,7,0", ["GPU-1a"]),
        ("GPU-1", ["GPU-1a"]),
        ("GPU-", []),
        ("MIG-b,MIG-c", ["MIG-b"]),
    ],
)
def test_cuda_visible_devices_is_read_as_cuda_reads_it(listed, uuids):
    gpus = visible(box((0, 0), (0, 0), (0, 0)).gpus, {"CUDA_VISIBLE_DEVICES": listed})
    assert [gpu.uuid for gpu in gpus] == uuids


def test_a_gpu_that_is_exclusive_unmeasured_or_short_of_cores_takes_one_run():
    exclusive = replace(box(), gpus=[replace(box((0, 0)).gpus[0], exclusive=True)])
    assert devices(sweep(9, "cuda"), exclusive) == ["cuda:0"]
    assert devices(sweep(9, "cuda:0", "cuda:1"), box()) == ["cuda:0", "cuda:1"]
    assert devices(sweep(9, "cuda"), box((0, 0), (0, 0), cores=1)) == ["cuda:0", "cuda:1"]


def test_a_single_run_sends_back_as_few_of_a_sweep_as_it_must():
    machine, tickets = box(cores=4), sweep(9)
    seats, _ = arrange(tickets, [], machine)
    assert arrange(sweep(1) + tickets[4:], seats, machine) == ([], seats)
    assert arrange(sweep(1, threads=1) + tickets[4:], seats, machine) == ([], seats[-1:])
    # While the others leave, the sweep does not take back what they have freed.
    assert arrange(sweep(1) + tickets[4:], seats[:1], machine) == ([], seats[:1])
    single, _ = arrange(sweep(1), [], machine)
    assert arrange(sweep(1), single, machine) == ([], [])


def test_runs_on_a_gpu_and_on_the_cpu_do_not_hold_each_other_up():
    tickets = sweep(9, "cuda")
    seats = [replace(seat, settled=True) for seat in arrange(tickets, [], box((0, 0)))[0]]
    assert devices(tickets[4:] + sweep(1), box((4, 4)), seats) == ["cpu"]
    assert arrange(sweep(1, "cuda"), seats, box((4, 4))) == ([], seats[-1:])


def test_ray_is_asked_for_as_much_of_a_gpu_as_the_sweep_can_spare():
    def share(tickets, gpus):
        return tuple(share_for(tickets[0], [8, 16], gpus))

    assert share(sweep(200, "auto"), [2, 2]) == (1, 0.25, 16)
    assert share(sweep(4, "auto"), [2, 2]) == (1, 1, 4)
    assert share(sweep(200, "auto", memory=5 * GB), [2, 2]) == (1, 0.5, 8)
    assert share(sweep(200, "auto"), [0, 0]) == (1, 0, 24)
    assert share(sweep(1, "cpu"), [2, 2]) == (8, 0, 3)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/step/cpu.max": "max 100000",
                "job/cpu.max": "150000 100000",
                "job/step/memory.max": "max",
                "job/memory.max": "4000",
                "job/memory.stat": "anon 1000\nfile 2500",
            },
        ),
        (
            "3:cpu,cpuacct:/docker/x\n2:memory:/docker/x",  # a container sees its group as the root
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "150000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "4000",
                "memory/memory.stat": "total_cache 2500\ntotal_rss 1000",
            },
        ),
    ],
    ids=["v2", "v1"],
)
def test_a_cgroups_limits_count(membership, files, tmp_path, monkeypatch):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(cgroups, "MOUNT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
    assert (cgroups.cpu_quota(), usable_cores(), usable_memory()) == (1.5, 1, (4000, 3000))


def test_two_slurm_jobs_on_one_host_have_a_queue_each(monkeypatch):
    queues = {Placement().queue, Placement(cluster="head:6379").queue}
    for job in ("1", "2"):
        monkeypatch.setenv("SLURM_JOB_ID", job)
        queues.add(Placement().queue)
    assert len(queues) == 4
