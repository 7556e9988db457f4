"""Grading processes that stay warm between jobs. This module is also their program.

They are not `multiprocessing`'s: its pools fail every job when one process dies, outlive a killed
parent, and cannot be started from a Dask worker.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from kgrade.batch.job import fault_reply, run_job
from kgrade.sandbox.inside import ONE_THREAD

ATTEMPTS = 2
GRACE_SECONDS = 3  # for a process to remove its sandbox and scratch files


class Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        their_lifeline, self.lifeline = Pipe(duplex=False)
        with theirs, their_lifeline:
            self.process = subprocess.Popen(
                # -P: the working folder may hold a student's numpy.py.
                [sys.executable, "-P", "-m", "kgrade.batch.workers", str(theirs.fileno())],
                stdin=their_lifeline.fileno(),
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def ask(self, job: bytes, patience: float) -> bytes | None:
        """The reply, or None if the process died or took more than `patience` seconds."""
        with suppress(EOFError, OSError):
            self.connection.send_bytes(job)
            if self.connection.poll(patience):
                return self.connection.recv_bytes()
        return None


def _stop(workers: Collection[Worker]) -> None:
    for worker in workers:
        worker.lifeline.close()
    for worker in workers:
        with suppress(subprocess.TimeoutExpired):
            worker.process.wait(GRACE_SECONDS)
        worker.process.kill()
        worker.process.wait()


class Workers:
    """Gives each thread that calls `run` a process to itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def run(self, job: bytes, patience: float) -> bytes:
        for attempt in range(ATTEMPTS):
            with self._lock:
                if self._closed:
                    break
                # A retry gets a new process: whatever killed one may have killed the idle ones.
                worker = self._idle.pop() if self._idle and not attempt else Worker()
                self._busy.add(worker)
            reply = worker.ask(job, patience)
            with self._lock:
                self._busy.remove(worker)
                if reply is not None:
                    self._idle.append(worker)
                    return reply
                _stop([worker])
        return fault_reply(f"The grading process died or hung on this upload, {ATTEMPTS} times.")

    def stop_idle(self) -> None:
        with self._lock:
            _stop(self._idle)
            self._idle.clear()

    def close(self) -> None:
        """End every process, and with it every call of `run`."""
        with self._lock:
            self._closed = True
            _stop([*self._idle, *self._busy])


def _exit_with_parent(main_thread: int) -> None:
    os.read(0, 1)  # nothing is ever written: this returns when the parent lets go, or dies
    signal.pthread_kill(main_thread, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that clean-up code runs
    watcher = threading.Thread(target=_exit_with_parent, args=[threading.get_ident()], daemon=True)
    watcher.start()
    while True:
        try:
            connection.send_bytes(run_job(connection.recv_bytes()))
        except (EOFError, OSError):
            watcher.join(GRACE_SECONDS)  # if the parent has gone, its signal ends the wait
            raise


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
