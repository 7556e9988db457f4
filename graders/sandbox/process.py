"""One process that runs student code: the connection to it, and the watch over it.

Nothing that it sends is trusted. Each message is bounded and typed, and its time, memory and disk
are measured from outside.
"""

import os
import selectors
import signal
import sys
import time
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import Any

import psutil
from msgspec.structs import replace

from kgrade.errors import GraderFault
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.channel import HEADER, framed
from kgrade.sandbox.inside.messages import (
    MAX_FILE_BYTES,
    FromSandbox,
    Problem,
    Reply,
    out_of_memory,
    out_of_time,
)
from kgrade.sandbox.launcher import Launcher

MAX_SCRATCH_BYTES = 128 * 2**20
MAX_SCRATCH_ENTRIES = 3_000
LOOK_EVERY = 0.1  # seconds
LOOKS_AT_THE_DYING = 200
FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)

_messages = wire.decoder(FromSandbox)
GARBLED = Problem("crash", "It disturbed its connection to the grader, and was stopped.")


class Stopped(Exception):
    """The process has ended, or must be ended, through the student's code."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def decode(data: bytes) -> Any:
    """A message from the sandbox, whatever the bytes."""
    try:
        message = _messages.decode(data)
        if isinstance(message, Reply) and type(message.value) not in (float, int):
            message = replace(message, value=wire.plain(message.value))
    except Exception as error:
        raise Stopped(GARBLED) from error
    return message


class Process:
    def __init__(self, launcher: Launcher, memory_mb: int, deadline: float) -> None:
        self._launcher, self._memory_mb, self._deadline = launcher, memory_mb, deadline
        pid, self._connection = launcher.spawn()
        self._connection.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._connection, selectors.EVENT_READ)
        self._outside = psutil.Process(pid)
        self._received = bytearray()
        self._exit_code: int | None = None
        self._cpu = self._asleep = 0.0
        self._looked_at = self._sent_at = time.monotonic()
        self._step_began: float | None = None
        self._step_seconds = self._budget = self._idle_seconds = float("inf")

    @property
    def spent(self) -> float:
        """Seconds of CPU, and of waiting by choice. Waiting for a busy machine is not counted."""
        return self._cpu + self._asleep

    def charge(self, seconds: float) -> None:
        """Count work that the judge did on the process's behalf."""
        self._asleep += seconds

    def allow(self, step_seconds: float, budget: float, timed_inside: bool = False) -> None:
        """Limit each step from now on, and `spent` in all.

        A step that is `timed_inside` is many calls, so from outside only its idling is limited.
        """
        self._idle_seconds = step_seconds
        self._step_seconds = float("inf") if timed_inside else step_seconds + 1
        self._budget = budget
        self._sent_at = time.monotonic()
        self.next_step()

    def next_step(self) -> None:
        self._step_began = None

    def send(self, message: Any) -> None:
        unsent = memoryview(framed(message))
        while unsent:
            try:
                unsent = unsent[self._connection.send(unsent) :]
            except BlockingIOError:
                self._selector.modify(self._connection, selectors.EVENT_WRITE)
                self._wait()
                self._selector.modify(self._connection, selectors.EVENT_READ)
            except OSError:
                return  # it has ended, and its last message or its exit code will say why

    def receive(self) -> Any:
        (length,) = HEADER.unpack(self._read(HEADER.size))
        if length > wire.MAX_MESSAGE_BYTES:
            raise Stopped(GARBLED)
        return decode(self._read(length))

    def _read(self, length: int) -> bytes:
        while len(self._received) < length:
            self._wait()
            try:
                data = self._connection.recv(2**18)
            except BlockingIOError:
                continue
            except OSError:
                data = b""
            if not data:
                raise Stopped(self._cause_of_death())
            self._received += data
        data = bytes(self._received[:length])
        del self._received[:length]
        return data

    def _wait(self) -> None:
        while True:
            ready = self._selector.select(self._looked_at + LOOK_EVERY - time.monotonic())
            if time.monotonic() >= self._looked_at + LOOK_EVERY:
                self._look(waiting=not ready)
            if ready:
                return

    def _look(self, waiting: bool) -> None:
        now, cpu_before = time.monotonic(), self._cpu
        if now > self._deadline:
            raise GraderFault("grading did not finish before `deadline_seconds`")
        with suppress(psutil.NoSuchProcess), self._outside.oneshot():
            self._cpu = sum(self._outside.cpu_times()[:2])
            # Only Linux tells a sleeping process from one that is waiting for a core.
            asleep = self._outside.status() == psutil.STATUS_SLEEPING
            if waiting and (asleep if sys.platform == "linux" else self._cpu == cpu_before):
                interval = min(now - max(self._looked_at, self._sent_at), LOOK_EVERY)
                self._asleep += max(interval - (self._cpu - cpu_before), 0)
            # Twice the limit, since this figure includes the libraries.
            if (
                sys.platform != "linux"
                and self._outside.memory_info().rss > self._memory_mb * 2**21
            ):
                raise Stopped(Problem("memory", out_of_memory(self._memory_mb)))
        self._looked_at = now
        if self._step_began is None:
            self._step_began, self._asleep_at_step = self.spent, self._asleep
        if self._asleep - self._asleep_at_step > self._idle_seconds:
            raise Stopped(Problem("timeout", "It was stopped while waiting, and doing nothing."))
        if self.spent - self._step_began > self._step_seconds:
            raise Stopped(Problem("timeout", out_of_time(self._idle_seconds)))
        if self.spent > self._budget:
            raise Stopped(Problem("budget", "It is so slow that it used up all its time."))
        self._check_scratch()

    def _check_scratch(self) -> None:
        if not _within_cap(self._launcher.scratch, self._outside.pid):
            limit = f"{MAX_SCRATCH_BYTES >> 20} MB or {MAX_SCRATCH_ENTRIES} files"
            raise Stopped(Problem("crash", f"It was stopped for writing more than {limit}."))

    def _cause_of_death(self) -> Problem:
        ended_first = self._has_ended()
        code = self.close()
        # Confined code can send no signal, so this was the system, short of memory, or a person.
        if ended_first and -code in FROM_OUTSIDE:
            raise GraderFault(f"the sandbox was ended from outside ({signal.strsignal(-code)})")
        if -code in (signal.SIGVTALRM, signal.SIGPROF):
            return Problem("timeout", out_of_time(self._idle_seconds))
        if code >= 0 or -code == signal.SIGKILL:
            return Problem("crash", "It made Python exit.")
        return Problem("crash", f"It crashed Python ({signal.strsignal(-code)}).")

    def _has_ended(self) -> bool:
        """A dying process closes its connection a moment before it ends."""
        with suppress(psutil.NoSuchProcess):
            for _ in range(LOOKS_AT_THE_DYING):
                if self._outside.status() == psutil.STATUS_ZOMBIE:
                    return True
                time.sleep(LOOK_EVERY / 20)
        return False

    def require_room(self) -> None:
        """Student code may have met a full disk and caught the error."""
        disk = os.statvfs(self._launcher.scratch)
        if (disk.f_blocks and not disk.f_bavail) or (disk.f_files and not disk.f_favail):
            raise self.disk_fault("it is full")

    def disk_fault(self, cause: str) -> GraderFault:
        folder = Path(self._launcher.scratch).parents[1]
        return GraderFault(f"the disk of the temporary folder {folder} failed: {cause}")

    def close(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0
            self._selector.close()
            with self._connection:
                self._exit_code = self._launcher.reap()
        return self._exit_code


def _deleted_but_held(pid: int) -> int:
    """The bytes of the files that have no name, but are still open or mapped."""
    size = 0
    with suppress(OSError):
        mappings = Path(f"/proc/{pid}/maps").read_bytes().splitlines()
        # Their sizes cannot be read, so each counts as the largest that a file may be.
        size += MAX_FILE_BYTES * sum(
            b"/scratch/" in m and m.endswith(b"(deleted)") for m in mappings
        )
    for descriptor in glob(f"/proc/{pid}/fd/*"):
        with suppress(OSError):
            status = os.stat(descriptor)
            size += 0 if status.st_nlink else status.st_size
    return size


def _within_cap(scratch: str, pid: int) -> bool:
    size, entries = _deleted_but_held(pid), 0
    folders = [scratch]
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                entries += 1
                size += entry.stat(follow_symlinks=False).st_size
                if size > MAX_SCRATCH_BYTES or entries > MAX_SCRATCH_ENTRIES:
                    return False
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return False  # a folder that we cannot measure could hide any amount
    return size <= MAX_SCRATCH_BYTES
