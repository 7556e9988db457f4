"""The judge's handle on a warm parent, which forks the processes that run student code."""

import atexit
import os
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kgrade.errors import GraderFault, UserError
from kgrade.lesson.source import assignment_text, load_lesson
from kgrade.lesson.template import MODULES, template_cells
from kgrade.sandbox import inside
from kgrade.sandbox.confinement import Confinement, our_folders
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.anchors import open_to_all
from kgrade.sandbox.inside.channel import Channel
from kgrade.sandbox.inside.messages import Setup
from kgrade.solutions import BARRED, NOT_BARRED

CHECKS_MODULE = "kmeans_checks.py"


class Launcher:
    """Runs one child at a time, each in the same scratch folder, emptied in between."""

    def __init__(self, confinement: Confinement, memory_mb: int) -> None:
        if not hasattr(os, "fork"):
            raise UserError("kgrade cannot run student code on Windows itself. Run it under WSL.")
        # Student code must still reach its scratch folder once root is given up.
        closed = os.geteuid() == 0 and not open_to_all(Path(tempfile.gettempdir()))
        # One level down, so that its owner cannot rename it.
        self._folder = Path(tempfile.mkdtemp("", "kgrade-", "/tmp" if closed else None)).resolve()
        self._folder.chmod(0o711)
        self.scratch = str(self._folder / "scratch")
        os.mkdir(self.scratch, 0o700)
        self.libraries: set[str] = set()
        self.busy = False
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-sSB", *inside.__path__, str(theirs.fileno()), *_libraries()],
                pass_fds=[theirs.fileno()],
                env=_environment(self.scratch),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # so that it outlives Ctrl-C long enough to clean up
            )
        self._control = Channel(ours)
        atexit.register(self.close)
        setup = Setup(
            scratch=self.scratch,
            confined=confinement.enabled,
            private=[os.fsencode(path) for path in (*our_folders(), *confinement.private_paths)],
            memory_mb=memory_mb,
            barred=BARRED,
            not_barred=NOT_BARRED,
            provided={name: assignment_text(name).encode() for name in MODULES},
            checks=CHECKS_MODULE,
            template=[cell.source for cell in template_cells(load_lesson()) if cell.kind == "code"],
        )
        self._control.send(setup)

    @cached_property
    def mechanisms(self) -> dict[str, str]:
        """Each means of confinement, with why it is missing, or "" if it is in use."""
        mechanisms: dict[str, str] = self._receive()
        return mechanisms

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def spawn(self) -> tuple[int, socket.socket]:
        """A new child, with `libraries` already imported: its process id and its connection."""
        _ = self.mechanisms  # the parent's first message
        self.busy = True
        self._control.send(sorted(self.libraries))
        _, descriptors, _, _ = socket.recv_fds(self._control.connection, 1, 1)
        pid = self._receive()
        connection = socket.socket(fileno=descriptors[0])
        if error := self._receive(Channel(connection)):
            connection.close()
            self.reap()
            raise GraderFault(error)
        return pid, connection

    def reap(self) -> int:
        """End the child, and give its exit code, which is negative for a signal."""
        self._control.send(None)
        code: int = self._receive()
        self.busy = False
        return code

    def _receive(self, channel: Channel | None = None) -> Any:
        try:
            return wire.unpack((channel or self._control).receive())
        except (EOFError, OSError) as error:
            self.close()
            raise GraderFault("the sandbox's own process ended unexpectedly") from error

    def close(self) -> None:
        self._control.connection.close()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)  # in case it was killed before it could


_launchers: dict[tuple[Confinement, int, bool], list[Launcher]] = {}


def idle_launcher(confinement: Confinement, memory_mb: int, libraries: set[str]) -> Launcher:
    """A warm parent with `libraries` loaded.

    Notebooks that need only NumPy get a parent of their own, which forks ten times faster.
    """
    pool = _launchers.setdefault((confinement, memory_mb, bool(libraries)), [])
    pool[:] = [launcher for launcher in pool if launcher.alive]
    if all(launcher.busy for launcher in pool):
        pool.append(Launcher(confinement, memory_mb))
    launcher = next(launcher for launcher in pool if not launcher.busy)
    launcher.libraries |= libraries
    return launcher


def _libraries() -> list[str]:
    """Our import path, less the working folder and whatever else is not a library."""
    standard = Path(sysconfig.get_path("stdlib"))
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    installed.add(str(Path(np.__file__).parents[1]))
    return [
        path
        for path in sys.path
        if path in installed or path.endswith("lib-dynload") or Path(path) == standard
    ]


def _environment(scratch: str) -> dict[str, str]:
    # A relocated interpreter may not start without its library path, which is no secret.
    inherited = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return {
        **inside.ONE_THREAD,
        **inherited,
        "HOME": scratch,
        "TMPDIR": scratch,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",  # each further arena would take 64 MB of the memory limit
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # as in a kernel
        "MPL_IGNORE_SYSTEM_FONTS": "1",  # listing them is slow, and student code cannot read them
    }
