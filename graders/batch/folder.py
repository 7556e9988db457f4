"""Keeps the output folder sound: ours alone, one run at a time, and honest while unfinished."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from kgrade.batch.register import REGISTER, Member
from kgrade.errors import UserError
from kgrade.results import store

_UNFINISHED_NOTE = (
    b"Grading is under way, or was stopped. The marks in this folder may be out of date.\n"
    b"The same `kgrade grade` command finishes the rest, and removes this file.\n"
)


def require_own(out: Path, inputs: Sequence[Path]) -> None:
    """Refuse a folder where we would overwrite someone's files, such as a gradebook."""
    if out.resolve() in {path.resolve() for path in inputs}:
        raise UserError(f"--out {out} is also an input. Give the results a folder of their own.")
    if (out / REGISTER).exists() or (out / store.UNFINISHED).exists():
        return
    for name in (*store.CLASS_FILES, "students"):
        if (out / name).exists():
            raise UserError(f"{out / name} is not kgrade's and would be lost. Use another --out.")


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """The system releases the lock when its holder dies, so a killed run never blocks the next."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise UserError(
            f"Another `kgrade grade` is writing to {out}, or an export is. Wait for it."
        ) from error
    with held:
        yield


@contextmanager
def unfinished(out: Path, members: Sequence[Member]) -> Iterator[None]:
    """Marks the folder, so that it cannot be exported, until the block has run to its end."""
    for pattern in (f".*{store.PARTIAL}", f"students/*/.*{store.PARTIAL}"):
        for left_by_a_kill in out.glob(pattern):
            left_by_a_kill.unlink()
    store.write_atomically(out / store.UNFINISHED, _UNFINISHED_NOTE)
    for member in members:
        store.student_folder(out, member.folder).mkdir(parents=True, exist_ok=True)
    yield
    (out / store.UNFINISHED).unlink()
