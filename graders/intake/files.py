"""A student's files, first as places on disk and then as bytes."""

from msgspec import Struct


class Source(Struct, frozen=True):
    """One file that a student handed in."""

    name: str  # as the student named it, with any folders of their own
    path: str  # the file on disk, or the LMS archive that holds it
    member: str = ""  # its name in that archive


class Upload(Struct, frozen=True):
    """All that one student handed in. It needs no disk, so it can be sent to a cluster."""

    files: dict[str, bytes] = {}
    refusal: str = ""  # why the files were not read
