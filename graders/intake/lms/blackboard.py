"""Blackboard: `<title>_<username>_attempt_<time>_<file>`, and a `.txt` receipt per attempt."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from os.path import commonprefix

from kgrade.intake.listing import Item
from kgrade.intake.lms.attempt import Attempt
from kgrade.results.roster import Student

NAME = re.compile(
    r"(?P<owner>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S
)
# Only a receipt's first line is read: further down, it holds text that the student typed.
RECEIPT = re.compile(r"[^:]*: *(?P<name>.*) \((?P<username>[^()]+)\)\s*")


def read(items: list[Item]) -> list[Attempt]:
    files: dict[tuple[str, datetime], list[tuple[Item, str]]] = defaultdict(list)
    people: dict[str, tuple[str, str]] = {}
    for item in items:
        match = NAME.fullmatch(item.name)
        if not match or not (time := _time(match["time"])):
            continue
        files[match["owner"], time].append((item, match["file"]))
        if not match["file"] and not item.is_folder:
            with item.open() as receipt:
                named = RECEIPT.fullmatch(receipt.readline(1000).decode(errors="replace"))
            if named and match["owner"].endswith("_" + named["username"]):
                people[match["owner"]] = named["username"], named["name"]

    title = _title({owner for owner, _ in files}, people)
    attempts = []
    for (owner, time), own in files.items():
        username, name = people.get(owner) or (owner.removeprefix(title), "")
        student = Student(
            username, name, lms="blackboard", submitted_at=time, title=owner.removesuffix(username)
        )
        attempt = Attempt(student, time.replace(tzinfo=UTC).timestamp())
        for item, file in own:
            if file:
                attempt.add(item, file)
            else:
                attempt.items.append(item)
        attempts.append(attempt)
    return attempts


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None


def _title(owners: set[str], people: dict[str, tuple[str, str]]) -> str:
    """The title and its underscore. Usernames hold underscores too, so a receipt is asked first."""
    titles = [owner.removesuffix(username) for owner, (username, _) in people.items()]
    shared = commonprefix(titles or list(owners))
    return shared[: shared.rfind("_") + 1]
