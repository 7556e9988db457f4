"""Brightspace: `<user id>-<folder id> - <name> - <time>`, as a folder or as a file's prefix."""

import re
from datetime import UTC, datetime

from kgrade.intake.listing import Item
from kgrade.intake.lms.attempt import Attempt
from kgrade.results.roster import Student

NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.{1,200}?) ?- "
    r"(?P<date>(?:(?!- ).){0,30}?\d{4}(?:(?!- ).){0,10}?)"
    r"\s(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)\s?(?P<half>[AP]\.?\s?M\.?)?(?: - (?P<file>.+))?",
    re.S | re.I,
)


def read(items: list[Item]) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for item in items:
        if not (match := NAME.fullmatch(item.name)):
            continue
        prefix = item.name.removesuffix(f" - {match['file']}") if match["file"] else item.name
        if prefix not in attempts:
            # Some sites put the student's number, or their group, before the name.
            *aliases, name = match["name"].split(" - ")
            time = _time(match)
            student = Student(
                match["id"],
                name,
                tuple(aliases),
                "brightspace",
                submitted_at=time,
                return_name=prefix + (" - " if match["file"] else "/") + "feedback.html",
            )
            order = time.replace(tzinfo=UTC).timestamp() if time else None
            attempts[prefix] = Attempt(student, order)
        attempts[prefix].add(item, match["file"] or "")
    return list(attempts.values())


def _time(match: re.Match[str]) -> datetime | None:
    """None for a month in another language, and for a date such as 03-04-2027."""
    from dateutil.parser import parse

    if not re.search(r"^\d{4}|[A-Za-z]{3}", match["date"]):
        return None
    half = f"{match['half'][0]}M" if match["half"] else ""
    try:
        return parse(f"{match['date']} {match['hour']}:{match['minute']} {half}", ignoretz=True)
    except (ValueError, OverflowError):
        return None
