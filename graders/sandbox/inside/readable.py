"""What student code may read: Python, its libraries and the system's, less all that is ours."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

_SYSTEM = (
    *("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/ld.so.cache"),
    *("/dev/null", "/dev/urandom"),
    # joblib, under scikit-learn, counts the cores here and fails if it cannot.
    *("/proc/cpuinfo", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)


def library_roots() -> list[Path]:
    paths = (*sys.path, os.path.join(sys.base_prefix, "lib"), *_SYSTEM)
    return sorted({Path(path).resolve() for path in paths if os.path.exists(path)})


def hidden_paths(private: list[bytes]) -> list[Path]:
    """`private`, and any other copy of kgrade installed among the libraries."""
    patterns = ("kgrade", "python3*/*-packages/kgrade")
    copies = [copy for root in library_roots() for each in patterns for copy in root.glob(each)]
    return [path.resolve() for path in (*(Path(os.fsdecode(p)) for p in private), *copies)]


def grants_around(path: Path, hidden: list[Path]) -> Iterator[tuple[Path, bool]]:
    """Each path to grant, and whether whole (True) or only for listing its names (False).

    Landlock cannot take back part of a grant, so a folder that holds something hidden is granted
    entry by entry.
    """
    if path in hidden:
        return
    if not any(each.is_relative_to(path) for each in hidden):
        yield path, True
        return
    yield path, False
    for child in path.iterdir():
        if not child.is_symlink():  # its target is granted on its own merits, or not at all
            yield from grants_around(child, hidden)
