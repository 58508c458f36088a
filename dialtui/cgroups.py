"""The limits that a container or a scheduler has put on this process. Linux has them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MOUNT, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def cpu_quota() -> float:
    """In cores; infinite where there is none."""
    quotas = [math.inf]
    for group in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # the other version, or "max"
                quota, period = map(int, " ".join(_read(group / name) for name in names).split())
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)


def memory_limits() -> Iterator[tuple[int, int]]:
    """Each limit in bytes, with what is left of it. Cached files count as left."""
    versions = (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss"))
    for group in _groups("memory"):
        for name, in_use in versions:
            with suppress(OSError, ValueError, KeyError):
                limit = int(_read(group / name))
                figures = dict(map(str.split, _read(group / "memory.stat").splitlines()))
                yield limit, limit - int(figures[in_use])


def membership() -> str:
    return _read(MEMBERSHIP) if MEMBERSHIP.exists() else ""


def _groups(controller: str) -> Iterator[Path]:
    """Its own groups and all above them, since the limit may be on any."""
    for line in membership().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (MOUNT / controllers / group for group in (own, *own.parents))


def _read(path: Path) -> str:
    return path.read_text(errors="replace")
