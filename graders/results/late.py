"""The late policy: when a student's work was due, and what lateness costs."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo

from dateutil.parser import parse
from msgspec import Meta, Struct

from kgrade.results.lookup import loose_id
from kgrade.results.roster import Student

Percent = Annotated[float, Meta(ge=0, le=100)]
Days = Annotated[float, Meta(ge=0, le=366)]


class UnknownLateness(Exception):
    """The work may be late, but only a person can say by how much."""


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    """What lateness costs. Percentages are of the mark that was earned."""

    due: str | None = None
    time_zone: str | None = None  # of every time that has no offset, the LMS's included
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    percent_per_day: Percent = 10
    max_percent: Percent = 100
    extensions: dict[str, str | Days] = {}  # by student: a new due date, or extra days

    def __post_init__(self) -> None:
        if self.time_zone is not None:
            try:
                ZoneInfo(self.time_zone)
            except (KeyError, ValueError, OSError):
                raise ValueError(
                    f"`time_zone` must be a name such as Europe/Paris, not {self.time_zone!r}"
                ) from None
        dates = {f"extensions.{who}": grant for who, grant in self.extensions.items()}
        for key, text in {"due": self.due, **dates}.items():
            if isinstance(text, str):
                try:
                    self.moment(text)
                except ValueError as error:
                    raise ValueError(f"`{key}`: {error}") from None

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.time_zone) if self.time_zone else None

    def moment(self, text: str) -> datetime:
        """The time that `text` gives. A date alone means the end of that day."""
        moment = _read_date(text)
        if not moment.tzinfo and not self.zone:
            raise ValueError(f"{text!r} has no offset such as -05:00, so set `time_zone`")
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def percent_off(self, days: int) -> float:
        return min(days * self.percent_per_day, self.max_percent)


@cache
def _read_date(text: str) -> datetime:
    """Any spelling that has one meaning: it is read twice, with every guess made differently."""
    advice = f"write the date as 2027-03-31 23:59, not {text!r}"
    if re.search(r"(?<!\w)(?!UTC\s*$)[A-Z]{3,5}\s*([+-][\d:]+)?\s*$", text):
        raise ValueError(f"a zone's short name can mean several, so set `time_zone` and {advice}")
    year_first = re.match(r"\s*\d{4}[-/.](\d{1,2})", text)
    try:
        first = parse(text, default=datetime(2001, 1, 1))
        second = parse(text, default=datetime(2002, 12, 2), dayfirst=not year_first)
    except (ValueError, OverflowError):
        raise ValueError(advice) from None
    swapped = year_first and int(year_first[1]) != first.month
    if first != second or swapped or str(first.year) not in text:
        raise ValueError(f"it could mean more than one day, so {advice}")
    if not 2000 <= first.year < 3000:
        raise ValueError(f"the year of {text!r} must be from 2000 to 2999")
    has_time = parse(text, default=datetime(2001, 1, 1, hour=1)).hour == first.hour
    return first if has_time else datetime.combine(first, time(23, 59))


def days_late(policy: LatePolicy, student: Student, due: datetime | None = None) -> int:
    """Days begun after the grace period. `due` is Gradescope's date for this student."""
    handed_in = student.submitted_at
    if handed_in is None:
        if student.marked_late:
            raise UnknownLateness("The LMS marks this late, but gives no time")
        if student.lms == "gradescope":
            raise UnknownLateness("Gradescope's metadata gives no readable hand-in time")
        return 0
    due = _due_for(policy, student, due)
    if not handed_in.tzinfo:
        if not policy.zone:
            raise UnknownLateness("The LMS's times have no zone, and `late.time_zone` is not set")
        handed_in = handed_in.replace(tzinfo=policy.zone)
    # Whole minutes count, so 23:59:40 meets a due date of 23:59.
    handed_in = handed_in.astimezone(UTC).replace(second=0, microsecond=0)
    handed_in -= timedelta(minutes=policy.grace_minutes)
    if handed_in <= due.astimezone(UTC):
        return 0
    # Within one zone Python subtracts clock times, so the day on which clocks change is one day.
    clock = policy.zone or UTC
    overdue = handed_in.astimezone(clock) - due.astimezone(clock)
    return max(1, math.ceil(overdue / timedelta(days=1)))


def _due_for(policy: LatePolicy, student: Student, due: datetime | None) -> datetime:
    """The latest date that this student or their group was given."""
    dates = [date for date in (due, policy.due and policy.moment(policy.due)) if date]
    if not dates:
        raise UnknownLateness("The download has no due date, and `late.due` is not set")
    usual = policy.moment(policy.due) if policy.due else dates[0]
    usual = usual.astimezone(policy.zone or UTC)
    names = _names(student)
    for who, grant in policy.extensions.items():
        if loose_id(who) in names:
            dates.append(
                policy.moment(grant) if isinstance(grant, str) else usual + timedelta(days=grant)
            )
    return max(date.astimezone(UTC) for date in dates)


def _names(student: Student) -> set[str]:
    return {loose_id(name) for name in (student.id, *student.aliases, *student.group)}


def unused_extensions(policy: LatePolicy | None, students: Sequence[Student]) -> str:
    """A line for the TA if an extension reaches nobody, as a slip in an id would cost marks."""
    known = {name for student in students for name in _names(student)}
    unused = [who for who in (policy.extensions if policy else ()) if loose_id(who) not in known]
    if not unused:
        return ""
    return (
        f"Extensions for ids that have handed in nothing yet: {', '.join(unused)}. "
        "Check that they are spelt right."
    )


def late_warning(policy: LatePolicy | None, students: Sequence[Student]) -> str:
    """A line for the TA if the policy cannot reach some students, else ""."""
    untimed = sum(
        s.submitted_at is None and s.lms not in ("canvas", "gradescope") for s in students
    )
    if policy is None or not untimed:
        return ""
    return (
        f"The late policy was not applied to {untimed} of {len(students)} students, whose files "
        "carry no hand-in time. Give any who were late a `late` row in the adjustments."
    )
