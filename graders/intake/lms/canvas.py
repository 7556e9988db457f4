"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder."""

import re
from collections import defaultdict
from collections.abc import Mapping
from statistics import median_low
from typing import NamedTuple

from kgrade.intake.listing import Item
from kgrade.intake.lms.attempt import Attempt
from kgrade.intake.lms.folder import is_candidate, own_words
from kgrade.results.roster import Student

# A text or a link, typed in place of an upload, has no attachment id.
TAIL = r"_(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)" + TAIL, re.S)
NAMED = re.compile(r"(?P<name>.*?)(?P<late>_LATE)?_(?P<user>\d{1,20})" + TAIL, re.S)
# Two numbers in a name that a person typed: 2027_0331, 20270331_2359, 4780_2027 or 3_1.
DATE_OR_COUNT = re.compile(r"20\d\d_\d{1,4}|20\d\d[01]\d[0-3]\d_\d{1,6}|\d+_(20\d\d|\d\d?)")
# Canvas renames a file whose name the student has used before. That would break its import.
RENAMED_MODULE = re.compile(r"(-\d{1,4}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}){1,3}(?=\.py$)")


class FileName(NamedTuple):
    name: str
    late: bool
    user: str
    attachment: int
    file: str
    doubt: str = ""


def read(items: list[Item]) -> list[Attempt]:
    files = {item: parsed for item in items if (parsed := _parse(item.name))}
    # Canvas writes names in lower case, which tells a student's table from `Grades-CS_1_2_x.csv`.
    files = {
        item: parsed
        for item, parsed in files.items()
        if is_candidate(item) or parsed.name == parsed.name.lower()
    }
    files = _with_numbers_in_names(files)
    if not _could_be_canvas(list(files.values())):
        return []
    by_user = defaultdict(list)
    for item, parsed in files.items():
        # The name is part of the key, so that a misread id cannot add a file to a classmate's.
        by_user[parsed.user, parsed.name].append((item, parsed))
    return [_attempt(own) for own in by_user.values()]


def is_credible(attempt: Attempt, names: Mapping[str, str]) -> bool:
    """Whether a name is Canvas's, with no download around it to show that.

    `names` are those of the class's students, by user id.
    """
    student = attempt.student
    if (known := names.get(student.id)) is not None:
        # Someone who changes their first name or surname keeps one end of the whole.
        return known[:3] == student.name[:3] or known[-3:] == student.name[-3:]
    numbers = f"{student.id}_{attempt.order or ''}"
    return student.name == student.name.lower() and not DATE_OR_COUNT.fullmatch(numbers)


def _parse(text: str) -> FileName | None:
    match = ANONYMOUS.fullmatch(text) or NAMED.fullmatch(text)
    if not match:
        return None
    attachment, file = int(match["attachment"] or 0), match["file"] or match["typed"]
    return FileName(match["name"], bool(match["late"]), match["user"], attachment, file)


def _with_numbers_in_names(files: dict[Item, FileName]) -> dict[Item, FileName]:
    """Settle `a_2_31_504_x.py`, where a name may end in a number or a file's start with one.

    One assignment's attachment ids lie close together, so the rest of the class decides.
    """
    others = {
        item: other
        for item, first in files.items()
        if first.name and not first.late and first.attachment
        if (other := _parse(f"x_{first.attachment}_{first.file}")) and other.name == "x"
    }
    clear = [parsed for item, parsed in files.items() if item not in others and parsed.attachment]
    if not clear:
        return files
    usual = median_low(parsed.attachment for parsed in clear)
    digits = median_low(len(parsed.user) for parsed in clear)
    settled = dict(files)
    for item, other in others.items():
        first = files[item]
        first_fits, other_fits = (usual / 2 < p.attachment < usual * 2 for p in (first, other))
        other = other._replace(name=f"{first.name}_{first.user}")
        if other_fits and not first_fits:
            settled[item] = other
        elif other_fits and abs(len(other.user) - digits) < abs(len(first.user) - digits):
            doubt = f"From the name {item.name}, the user id is {other.user} or else {first.user}."
            settled[item] = other._replace(doubt=doubt)
    return settled


def _could_be_canvas(files: list[FileName]) -> bool:
    """False where the numbers are something else, as in `ann_2027_03_x` or `hw_3_1_ann`."""
    users, names = {file.user for file in files}, {file.name for file in files}
    attachments = {(file.user, file.attachment) for file in files}
    one_title = len(names) == 1 and any(names) and (len(users) > 3 or not own_words(*names))
    return 2 * len(users) > len(names) and 2 * len(attachments) > len(files) and not one_title


def _attempt(own: list[tuple[Item, FileName]]) -> Attempt:
    item, latest = max(own, key=lambda file: file[1].attachment)
    prefix = item.name.removesuffix(latest.file)
    student = Student(
        latest.user,
        latest.name,
        lms="canvas",
        marked_late=latest.late,
        return_name=prefix + "feedback.html" if latest.attachment else "",
    )
    attempt = Attempt(student, latest.attachment or None, person=latest.name)
    for item, parsed in sorted(own, key=lambda file: -file[1].attachment):
        attempt.add(item, RENAMED_MODULE.sub("", parsed.file))
        attempt.flags += filter(None, [parsed.doubt])
    return attempt
