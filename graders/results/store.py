"""The output folder's stored files. Each is versioned, and is replaced whole or not at all."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec
from msgspec import Struct

from kgrade.errors import UserError
from kgrade.results.record import Result
from kgrade.results.roster import Fingerprint, Roster

FORMAT = 2
ROSTER = "class.json"
WORKBOOK = "grades.xlsx"
HISTORY = "history.csv"
EXPORTS = "exported.json"
CLASS_FILES = ("grades.csv", WORKBOOK, "mistakes.csv", "index.html", HISTORY, ROSTER, EXPORTS)
RECORD = "record.json"
UNFINISHED = "UNFINISHED.txt"  # exists from a run's first change until its last
PARTIAL = ".kgrade-part"

Stored = TypeVar("Stored", bound=Struct)


class Record(Struct, frozen=True):
    """A student's `record.json`."""

    format: int
    fingerprint: Fingerprint
    result: Result


class _Version(Struct):
    format: int


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete, unless the two are the same."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
        if not (path.exists() and filecmp.cmp(partial, path, shallow=False)):
            partial.replace(path)
    except OSError as error:
        raise UserError(f"Could not write {path}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == data):
        with atomic_file(path) as file:
            file.write(data)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def read_stored(path: Path, shape: type[Stored]) -> Stored | None:
    """The file's content, or None if it is absent or damaged."""
    try:
        data = path.read_bytes()
        if (found := msgspec.json.decode(data, type=_Version).format) > FORMAT:
            raise UserError(
                f"{path} was written by a newer kgrade (format {found}; this one reads {FORMAT}). "
                "Upgrade kgrade, or use another output folder."
            )
        return msgspec.json.decode(data, type=shape)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError, UnicodeError):
        return None


def stored_format(path: Path) -> int | None:
    version = read_stored(path, _Version)
    return version.format if version else None


def student_folder(out: Path, folder: str) -> Path:
    return out / "students" / folder


def read_record(out: Path, folder: str) -> Record | None:
    return read_stored(student_folder(out, folder) / RECORD, Record)


def write_record(out: Path, folder: str, fingerprint: Fingerprint, result: Result) -> None:
    write_json(student_folder(out, folder) / RECORD, Record(FORMAT, fingerprint, result))


def read_roster(out: Path) -> Roster:
    """The marks of the last run, provided that it finished."""
    if (out / UNFINISHED).exists():
        raise UserError(f"Grading into {out} has not finished. Run `kgrade grade` again first.")
    roster = read_stored(out / ROSTER, Roster)
    if roster is None:
        raise UserError(f"{out} holds no readable {ROSTER}. Give the --out of `kgrade grade`.")
    return roster
