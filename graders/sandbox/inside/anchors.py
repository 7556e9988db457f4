"""Keeps Python's libraries within reach once root is given up.

Gradescope installs Python under /root, which no other user may enter. A folder opened beforehand
stays reachable as /proc/self/fd/N, so no permission on the machine has to change.
"""

import os
import stat
import sys
from pathlib import Path


def open_to_all(folder: Path) -> bool:
    """Whether every user may pass through `folder`."""
    folder = folder.resolve()
    return all(each.stat().st_mode & stat.S_IXOTH for each in (folder, *folder.parents))


def anchor_libraries() -> None:
    """Call it before the large imports, so that they record the paths that will last."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return
    anchors: dict[str, str] = {}
    for folder in (sys.base_prefix, *sys.path):
        closed = os.path.isdir(folder) and not open_to_all(Path(folder).parent)
        if closed and _through(anchors, folder) == folder:
            anchors[folder] = f"/proc/self/fd/{os.open(folder, os.O_PATH)}"
    modules = list(sys.modules.values())  # asking one for an attribute may import another
    for paths in (sys.path, *(getattr(module, "__path__", []) for module in modules)):
        paths[:] = [_through(anchors, path) for path in paths]


def _through(anchors: dict[str, str], path: str) -> str:
    for folder, anchor in anchors.items():
        if (path + os.sep).startswith(folder + os.sep):
            return anchor + path.removeprefix(folder)
    return path
