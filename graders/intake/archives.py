"""Unpacks a student's own zips, in memory. Nothing is written to disk."""

from io import BytesIO
from zipfile import ZipFile

from kgrade.intake.uploads import Refusal, Room, safe_name, shown, unused_name, without_junk

MAX_NESTING = 3
MAX_ENTRIES = 50_000  # junk included, such as a virtual environment zipped by accident


def unpacked(files: dict[str, bytes]) -> dict[str, bytes]:
    """`files` with each zip replaced by its contents, named as if it were a folder."""
    result: dict[str, bytes] = {}
    room = Room()

    def add(name: str, data: bytes, depth: int) -> None:
        if not (data.startswith(b"PK") and name.lower().endswith((".zip", ".ipynb"))):
            result[unused_name(name, result)] = data
            return
        if depth == MAX_NESTING:
            raise Refusal(f"It holds zips inside zips, more than {MAX_NESTING} deep.")
        with _opened(name, data) as archive:
            members = [m for m in archive.infolist() if not m.filename.endswith(("/", "\\"))]
            wanted = without_junk(member.filename for member in members)
            members = [member for member in members if member.filename in wanted]
            room.take_files(len(members))
            for member in members:
                inner = safe_name(f"{name}/{safe_name(member.filename)}")
                add(inner, room.read_member(archive, member), depth + 1)

    for name, data in files.items():
        add(name, data, 0)
    return result


def _opened(name: str, data: bytes) -> ZipFile:
    if data.count(b"PK\x01\x02") > MAX_ENTRIES:  # counted first: listing them is the costly part
        raise Refusal(f"{shown(name)} holds more than {MAX_ENTRIES:,} entries.")
    try:
        return ZipFile(BytesIO(data))
    except Exception as error:  # as in `Room.read_member`
        raise Refusal(f"{shown(name)} is a damaged or incomplete zip.") from error
