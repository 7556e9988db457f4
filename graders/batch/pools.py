"""Where jobs run on this machine: in this process, or in several at once.

Each way takes named jobs lazily and yields named replies as they come, so that only a few uploads
are in memory at a time.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from kgrade.batch.job import run_job
from kgrade.batch.workers import Workers

Jobs = Iterator[tuple[str, bytes]]
Replies = Generator[tuple[str, bytes], None, None]


def run_here(jobs: Jobs) -> Replies:
    for name, job in jobs:
        yield name, run_job(job)


def run_in_workers(jobs: Jobs, count: int, patience: float) -> Replies:
    workers = Workers()
    threads = ThreadPoolExecutor(count)
    try:
        for name, future in as_finished(
            jobs, lambda job: threads.submit(workers.run, job, patience), lambda: count + 1
        ):
            yield name, future.result()
    finally:
        workers.close()
        threads.shutdown(cancel_futures=True)


def as_finished(
    jobs: Jobs, submit: Callable[[bytes], Future[bytes]], room: Callable[[], int]
) -> Iterator[tuple[str, Future[bytes]]]:
    """Keeps `room()` jobs under way. That is asked every second, as a cluster's size changes."""
    under_way: dict[Future[bytes], str] = {}
    while True:
        for name, job in islice(jobs, max(room() - len(under_way), 0)):
            under_way[submit(job)] = name
        if not under_way:
            return
        for future in wait(under_way, timeout=1, return_when=FIRST_COMPLETED).done:
            yield under_way.pop(future), future
