"""Grading processes that stay warm between jobs. This module is also their program.

They are not `multiprocessing`'s: its pools fail every job when one process dies, outlive a killed
parent, and cannot be started from a Dask worker.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from kgrade.batch.job import fault_reply, run_job
from kgrade.sandbox.inside import ONE_THREAD

ATTEMPTS = 2


class Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                # -P: the working folder may hold a student's numpy.py.
                [sys.executable, "-P", "-m", "kgrade.batch.workers", str(theirs.fileno())],
                stdin=subprocess.PIPE,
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

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.connection.close()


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
            worker.stop()
        return fault_reply(f"The grading process died or hung on this upload, {ATTEMPTS} times.")

    def stop_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

    def close(self) -> None:
        """End every process, and with it every call of `run`."""
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.process.kill()
        self.stop_idle()


def _exit_with_parent() -> None:
    os.read(0, 1)  # nothing is ever written, so this returns when the parent dies, however it does
    os._exit(1)


def serve(connection: Connection) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send_bytes(run_job(connection.recv_bytes()))


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
