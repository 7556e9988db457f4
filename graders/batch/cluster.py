"""Runs jobs on a Dask cluster. Only bytes travel, so its machines need no shared disk."""

# mypy: allow-untyped-calls

import logging
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial

from distributed import Client, KilledWorker

from kgrade.batch.fingerprint import code_digest
from kgrade.batch.job import OTHER_CODE, fault_reply
from kgrade.batch.pools import Jobs, Replies, as_finished
from kgrade.batch.workers import Workers
from kgrade.errors import UserError

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 120

# On a Dask worker. Each of its threads grades in a process of ours, because the judge is not
# thread-safe, and so that a crash there costs neither the Dask worker nor its other tasks.
_workers = Workers()


def _run_on_dask_worker(job: bytes, patience: float) -> bytes:
    return _workers.run(job, patience)


def _stop_idle_on_dask_worker() -> None:
    _workers.stop_idle()


def run_on_cluster(jobs: Jobs, address: str, code: str, patience: float) -> Replies:
    logging.disable(logging.ERROR)  # Dask logs pages of tracebacks for what gets one line below
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            yield from _run(client, jobs, code, patience)
        except UserError:
            raise
        except (Exception, CancelledError) as error:  # Dask passes on whatever a machine raised
            raise UserError(
                f"The cluster at {address} failed: {error!r}. The same command finishes the rest."
            ) from error
        finally:
            with suppress(Exception):
                client.run(_stop_idle_on_dask_worker, on_error="ignore")


def _run(client: Client, jobs: Jobs, code: str, patience: float) -> Replies:
    _room(client)
    for worker, theirs in client.run(code_digest, on_error="return").items():
        if theirs != code and not isinstance(theirs, OSError):  # one that has just died is no loss
            raise UserError(f"The Dask worker {worker} was refused: {OTHER_CODE}")
    executor = client.get_executor(pure=False)
    submit = partial(executor.submit, _run_on_dask_worker, patience=patience)
    for name, future in as_finished(jobs, submit, partial(_room, client)):
        try:
            yield name, future.result()
        except KilledWorker:
            yield name, fault_reply("Several Dask workers died while they held this upload.")


def _room(client: Client) -> int:
    """How many jobs keep every thread of the cluster busy."""
    try:
        client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
    except TimeoutError as error:
        raise UserError(
            f"The cluster has had no workers for {WAIT_FOR_WORKERS_SECONDS} s. "
            "Start some, and the same command finishes the rest."
        ) from error
    threads: int = sum(client.nthreads().values())
    return max(2 * threads, 1)
