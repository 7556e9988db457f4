"""Reads one student's files into memory, within the limits on size and count."""

import os
import stat
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from kgrade.intake.files import Source, Upload

MAX_BYTES = 128 * 2**20  # Gradescope itself stops at 100 MB
MAX_FILES = 1_000

_VENV_MARK = "pyvenv.cfg"
_JUNK = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__"),
    *(".git", ".venv", "site-packages", "node_modules", ".virtual_documents", ".otter_log"),
}


class Refusal(Exception):
    """The upload is past a limit, or unsafe. The message tells the student which."""


def is_junk(name: str) -> bool:
    """Whether a file is one that tools leave behind, or lies in such a folder."""
    parts = name.replace("\\", "/").lower().split("/")
    return not _JUNK.isdisjoint(parts) or parts[-1].startswith("._")


def without_junk(names: Iterable[str]) -> set[str]:
    """`names`, less the junk and any virtual environment, whatever that is called."""
    names = list(names)
    environments = tuple(n.removesuffix(_VENV_MARK) for n in names if n.endswith(f"/{_VENV_MARK}"))
    return {name for name in names if not is_junk(name) and not name.startswith(environments[:20])}


def sources_at(path: Path) -> list[Source]:
    """One file, or each file in a folder. Links within the folder are listed, not followed."""
    root = path.resolve()
    if not root.is_dir():
        return [Source(path.name, str(root))]
    sources: list[Source] = []
    folders = [root]
    while folders and len(sources) <= MAX_FILES:
        for child in sorted(folders.pop().iterdir()):
            if is_junk(child.name) or os.path.isfile(child / _VENV_MARK):
                continue
            if child.is_dir() and not child.is_symlink():
                folders.append(child)
            elif not child.is_symlink() or not Path(os.path.realpath(child)).is_relative_to(root):
                sources.append(Source(child.relative_to(root).as_posix(), str(child)))
    return sources


def read_upload(sources: Sequence[Source]) -> Upload:
    """An error of the TA's own disk is raised. Whatever is wrong with the files is a refusal."""
    files: dict[str, bytes] = {}
    room = Room()
    try:
        wanted = without_junk(source.name for source in sources)
        for source in sources:
            if source.name in wanted:
                room.take_files(1)
                files[unused_name(safe_name(source.name), files)] = _read(source, room)
    except Refusal as refusal:
        return Upload(refusal=str(refusal))
    return Upload(dict(sorted(files.items())))


def upload_digest(upload: Upload) -> str:
    digest = sha256(upload.refusal.encode())
    for name, data in upload.files.items():
        digest.update(f"\0{name}\0{len(data)}\0".encode())
        digest.update(data)
    return digest.hexdigest()


class Room:
    """What is left of the limits, across all of an upload's files and archives."""

    def __init__(self) -> None:
        self._bytes, self._files = MAX_BYTES, MAX_FILES

    def take_files(self, count: int) -> None:
        self._files -= count
        if self._files < 0:
            raise Refusal(f"It holds more than {MAX_FILES:,} files.")

    def read(self, stream: IO[bytes], size: int) -> bytes:
        self._bytes -= size
        if self._bytes < 0:
            raise Refusal(f"It is larger than {MAX_BYTES >> 20} MB when unpacked.")
        return stream.read(size)

    def read_member(self, archive: ZipFile, member: ZipInfo) -> bytes:
        if stat.S_ISLNK(member.external_attr >> 16):
            raise Refusal(f"{shown(member.filename)} is a link, not a file.")
        if member.flag_bits & 1:
            raise Refusal("The zip is locked with a password.")
        # With the other methods, Python cannot stop unpacking at the declared size.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Refusal("The zip uses an unusual compression method.")
        try:
            with archive.open(member) as stream:
                return self.read(stream, member.file_size)
        except Refusal:
            raise
        except Exception as error:  # zipfile and zlib raise a dozen kinds for a damaged file
            raise Refusal(f"The zip is damaged at {shown(member.filename)}.") from error


def safe_name(name: str) -> str:
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or name.startswith(("/", "\\")) or not parts:
        raise Refusal(f"The path {shown(name)} leads out of the upload.")
    if len(parts) > 20 or len(name) > 1_000:
        raise Refusal(f"The path {shown(name)} is more than 20 folders or 1,000 characters deep.")
    return "/".join(parts).encode(errors="replace").decode()


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, in a folder of its own if another file has it."""
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"copy {copy}/{name}"
    return candidate


def shown(name: str) -> str:
    return '"' + name[:120].encode(errors="replace").decode() + '"'


def _read(source: Source, room: Room) -> bytes:
    if source.member:
        status = os.stat(source.path)
        archive = _archive(source.path, status.st_mtime_ns, os.getpid())
        return room.read_member(archive, archive.getinfo(source.member))
    status = os.lstat(source.path)
    if not stat.S_ISREG(status.st_mode):
        raise Refusal(f"{shown(source.name)} is a link, not a file.")
    with open(source.path, "rb") as stream:
        return room.read(stream, status.st_size)


@lru_cache(maxsize=2)
def _archive(path: str, modified: int, process: int) -> ZipFile:
    """Listing an LMS download anew for each student would take quadratic time."""
    return ZipFile(path)
