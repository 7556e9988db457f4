"""Who submitted, when, and when it was due, from Gradescope's `submission_metadata.json`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from kgrade.results.roster import Student


class _Assignment(Struct):
    due_date: datetime | None = None


class _User(Struct):
    name: str | None = None
    email: str | None = None
    sid: str | int | None = None
    assignment: _Assignment | None = None


class _Metadata(Struct):
    created_at: datetime | None = None
    assignment: _Assignment | None = None
    users: list[_User] | None = None


def _without_empty_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value != ""}


def read_metadata(path: Path) -> tuple[Student, datetime | None]:
    """A student's own due date beats the assignment's, and a group has its members' latest."""
    try:
        fields = json.loads(path.read_bytes(), object_hook=_without_empty_fields)
        metadata = msgspec.convert(fields, _Metadata)
    except (OSError, ValueError, msgspec.ValidationError):
        metadata = _Metadata()  # only lateness needs it, and that flags a missing time itself
    users = metadata.users or [_User()]
    ids = [str(each) for user in users for each in (user.sid, user.email) if each] or ["student"]
    student = Student(
        ids[0], users[0].name or "", tuple(ids[1:]), "gradescope", submitted_at=metadata.created_at
    )
    common = (metadata.assignment or _Assignment()).due_date
    dates = [(user.assignment or _Assignment()).due_date or common for user in users]
    return student, max(filter(None, dates), default=None)
