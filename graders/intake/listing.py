"""A folder or a zip seen as one tree of names, so that every layout is read once for both."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from kgrade.intake.files import Source
from kgrade.intake.uploads import is_junk, sources_at

UTF8_NAME_FLAG = 0x800


@dataclass(eq=False)
class DiskItem:
    name: str
    path: Path
    is_folder: bool
    skipped: frozenset[Path]
    problem: str = ""  # why it cannot be anybody's work

    @classmethod
    def at(cls, path: Path, skipped: frozenset[Path], problem: str = "") -> "DiskItem":
        name = os.fsencode(path.name).decode(errors="replace")
        return cls(name, path, not problem and path.is_dir(), skipped, problem)

    @property
    def place(self) -> str:
        return os.fsencode(self.path).decode(errors="replace")

    def children(self) -> list["Item"]:
        real = self.path.resolve()
        return [
            DiskItem.at(path, self.skipped, _problem_of(path))
            for path in sorted(self.path.iterdir())
            if not (is_junk(path.name) or real / path.name in self.skipped or _is_output(path))
        ]

    def sources(self) -> list[Source]:
        return sources_at(self.path)

    def open(self) -> IO[bytes]:
        return self.path.open("rb")


def _is_output(path: Path) -> bool:
    return (path / "register.json").is_file() and (path / "students").is_dir()


def _problem_of(path: Path) -> str:
    if path.is_symlink():
        return "a link, which is not followed"
    return "" if path.is_file() or path.is_dir() else "not a file or a folder"


@dataclass(eq=False)
class ZipItem:
    name: str
    place: str
    archive: ZipFile
    members: list[tuple[str, ZipInfo]]  # each with its path below this item; "" for the item itself
    is_folder: bool = True
    problem: str = ""

    @classmethod
    def root(cls, archive: ZipFile, file: DiskItem) -> "ZipItem":
        members = [(_member_name(info), info) for info in archive.infolist()]
        return cls(file.name, file.place, archive, [m for m in members if not is_junk(m[0])])

    def children(self) -> list["Item"]:
        grouped = defaultdict(list)
        for path, info in self.members:
            name, slash, rest = path.partition("/")
            if name:
                grouped[name, bool(slash)].append((rest, info))
        children: list[Item] = []
        for (name, is_folder), members in sorted(grouped.items()):
            problem = "a path that leaves the archive" if name == ".." else ""
            if not is_folder and len(members) > 1:
                problem = f"the archive holds {len(members)} files of this name"
            place = f"{self.place}/{name}"
            children.append(ZipItem(name, place, self.archive, members, is_folder, problem))
        return children

    def sources(self) -> list[Source]:
        members = self.members if self.is_folder else [(self.name, self.members[0][1])]
        files = [(path, info) for path, info in members if path and not path.endswith("/")]
        return [
            Source(name, str(self.archive.filename), info.filename)
            for name, info in sorted(files, key=lambda file: file[0])
        ]

    def open(self) -> IO[bytes]:
        return self.archive.open(self.members[0][1])


Item = DiskItem | ZipItem


def _member_name(info: ZipInfo) -> str:
    name = info.orig_filename
    if not name.isascii() and not info.flag_bits & UTF8_NAME_FLAG:
        from bs4.dammit import UnicodeDammit

        # macOS and several LMSs write UTF-8 without saying so; Windows writes its DOS code page.
        raw = name.encode("cp437")
        name = UnicodeDammit(raw, user_encodings=["utf-8", "cp850"]).unicode_markup or name
    return re.sub(r"^(\.?/)+", "", name.replace("\\", "/"))
