"""How many cores this process can really keep busy."""

import contextlib
import math
import os
from collections.abc import Iterator
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """Returns the number of cores that the process may run on and has a quota for."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(math.ceil(min([allowed, *_quotas(root)])), 1)


def _quotas(root: Path) -> Iterator[float]:
    """Yields the quota in cores of each control group that the process is in or under, as a container sets them."""
    groups = [Path()]
    with contextlib.suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text().splitlines()
        groups += [
            Path(path.lstrip("/"))
            for _, kinds, path in (line.split(":", 2) for line in lines)
            if kinds in ("", "cpu", "cpu,cpuacct")
        ]
    for group in {above for each in groups for above in (each, *each.parents)}:
        new, old = root / "sys/fs/cgroup" / group, root / "sys/fs/cgroup/cpu" / group
        for files in ([new / "cpu.max"], [old / "cpu.cfs_quota_us", old / "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError, ValueError):  # no limit is written "max", or -1
                quota, period = map(int, " ".join(file.read_text() for file in files).split())
                if quota > 0 and period > 0:
                    yield quota / period
