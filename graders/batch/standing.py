"""Each student's marks as they stand: the stored result, under the staff's decisions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from kgrade.batch.records import Records
from kgrade.batch.register import Member, Register
from kgrade.lesson.source import load_lesson
from kgrade.results.adjustments import LOWER, REVIEW, Adjustment, Adjustments, ceilings
from kgrade.results.decisions import Case, Decision, Subject, settle, subject_of
from kgrade.results.exports import Exported
from kgrade.results.record import Result
from kgrade.results.roster import Row


class Standing(NamedTuple):
    member: Member  # with a subject for each decision
    row: Row
    result: Result


@dataclass(frozen=True)
class ClassMarks:
    records: Records
    adjustments: Adjustments

    def with_decisions(
        self, members: Sequence[Member], before: Register, rows_before: Sequence[Row]
    ) -> list[Member]:
        """Call this before grading: a new row is about what the last run showed the staff."""
        earlier = {member.student.id: member for member in before.members}
        shown = {row.student.id: row.marks.flags for row in rows_before}
        decided = []
        for member in members:
            who = member.student.id
            kept = {decision.adjustment: decision for decision in member.decisions}
            decisions = [
                kept.get(row)
                or Decision(row, self._subject(row, earlier.get(who), shown.get(who, []), before))
                for row in self.adjustments.of(who)
            ]
            decided.append(replace(member, decisions=decisions))
        return decided

    def _subject(
        self, row: Adjustment, was: Member | None, shown: list[str], before: Register
    ) -> Subject | None:
        """None where the row can only be about what this run is going to find."""
        if row in before.class_rows:
            return Subject()  # written before it applied to this student
        if row.question == LOWER:
            return None  # so that it can follow a dry run
        record = was and self.records.read(was)
        if not was or not record:
            unseen = row.for_class and row.question == REVIEW and before.members
            return Subject() if unseen else None
        result = replace(record.result, flags=record.result.flags + was.flags)
        case = self._case(was, result)._replace(upload=record.fingerprint.upload)
        # An edited row still settles what it settled before, though that is no longer shown.
        settled = [
            flag
            for decision in was.decisions
            if decision.adjustment.question == row.question and decision.subject
            for flag in decision.subject.flags
        ]
        subject = subject_of(row, case, [*shown, *settled])
        if row.question == REVIEW:
            return subject
        # Its points were checked against today's maximum, so it was written with today's settings.
        settings = self.records.settings
        most = ceilings(load_lesson(settings.options), settings)[row.question]
        return None if subject.most and abs(subject.most - most) > 1e-3 else subject

    def standings(
        self, members: Sequence[Member], exports: Mapping[str, Exported]
    ) -> Iterator[Standing]:
        """One at a time, so that only one result is in memory."""
        for member in members:
            result, graded_from = self.records.current(member)
            case = self._case(member, result)
            marks, decisions = settle(case, member.decisions, exports.get(member.student.id))
            row = Row(member.student, member.folder, marks, graded_from)
            yield Standing(replace(member, decisions=decisions), row, result)

    def _case(self, member: Member, result: Result) -> Case:
        return Case(
            member.student,
            member.upload,
            member.replaces or member.upload,
            result,
            self.records.settings,
            self.adjustments.of(member.student.id),
            self.adjustments.for_class,
        )
