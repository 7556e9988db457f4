"""Moodle: `<name>_<participant id>_assignsubmission_file`, as a folder or as a file's prefix."""

import re

from kgrade.intake.listing import Item
from kgrade.intake.lms.attempt import Attempt
from kgrade.results.roster import Student

NAME = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.S)


def read(items: list[Item]) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for item in items:
        if match := NAME.fullmatch(item.name):
            student = Student(match["id"], match["name"], lms="moodle")
            attempts.setdefault(student.id, Attempt(student)).add(item, match["file"] or "")
    return list(attempts.values())
