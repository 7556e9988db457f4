"""Gradescope: a folder per submission, and `submission_metadata.yml` to say whose it is."""

import io
import re
from collections.abc import Iterable, Iterator
from datetime import UTC

import msgspec
from msgspec import Struct, field

from kgrade.errors import UserError
from kgrade.intake.listing import Item
from kgrade.intake.lms.attempt import Attempt
from kgrade.results.roster import Student

METADATA = "submission_metadata.yml"
FOLDER = re.compile(r"submission_\d+")
KEY = re.compile(r"(?P<indent> *)(?P<key>:?[\w.]+):(\s|$)")
DOCUMENT_MARK = re.compile(r"(---|\.\.\.)\s*")


class Submitter(Struct):
    name: str = field(default="", name=":name")
    sid: str = field(default="", name=":sid")
    email: str = field(default="", name=":email")

    @property
    def id(self) -> str:
        return (self.sid.strip() not in ("null", "~") and self.sid.strip()) or self.email


class Submission(Struct):
    submitters: list[Submitter] = field(default_factory=list, name=":submitters")
    created_at: str = field(default="", name=":created_at")


def read(items: list[Item]) -> list[Attempt]:
    by_name = {item.name: item for item in items}
    folders = {item.name for item in items if item.is_folder}
    if METADATA not in by_name.keys() - folders or not any(map(FOLDER.fullmatch, folders)):
        return []
    import yaml
    from dateutil.parser import parse

    metadata = by_name[METADATA]
    attempts = []
    try:
        with io.TextIOWrapper(metadata.open(), "utf-8-sig", "replace") as lines:
            # The base loader leaves every value a string, so an id keeps its leading zeros.
            records = yaml.load("".join(_without_results(lines)), yaml.BaseLoader)
        for folder, submission in msgspec.convert(records or {}, dict[str, Submission]).items():
            time = parse(submission.created_at) if submission.created_at else None
            if time and not time.tzinfo:
                time = time.replace(tzinfo=UTC)  # as YAML defines it
            members = [member for member in submission.submitters if member.id]
            for member in members:
                student = Student(
                    member.id,
                    member.name,
                    (member.email,) if member.email not in ("", member.id) else (),
                    "gradescope",
                    tuple(other.id for other in members if other is not member),
                    time,
                )
                attempt = Attempt(student, time.timestamp() if time else None, person=member.email)
                attempt.items.append(metadata)
                if folder in by_name:
                    attempt.add(by_name[folder])
                attempts.append(attempt)
    except (yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{metadata.place} is not as Gradescope writes it: {cause}") from error
    return attempts


def _without_results(lines: Iterable[str]) -> Iterator[str]:
    """Leave out the autograder's output, which is nearly all of the file and is not needed.

    The marks that Gradescope leaves between records go too, as YAML would stop at the first.
    """
    skipping_below = None
    for line in lines:
        key = KEY.match(line)
        if key and (skipping_below is None or len(key["indent"]) <= skipping_below):
            bulky = key["key"] in (":results", ":history")
            skipping_below = len(key["indent"]) if bulky else None
        if skipping_below is None and not DOCUMENT_MARK.fullmatch(line):
            yield line
