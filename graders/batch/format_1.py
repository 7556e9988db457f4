"""A folder of format 1 did not record its settings, its exports, or what each row was about."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from kgrade.batch.fingerprint import digest_as_written, settings_digest
from kgrade.batch.register import REGISTER, Member, RegisterOfFormat1
from kgrade.errors import UserError
from kgrade.results import store
from kgrade.results.adjustments import LATE, Adjustment, Adjustments
from kgrade.results.decisions import Decision
from kgrade.results.exports import Exported
from kgrade.results.marks import final_marks
from kgrade.results.roster import Change, Marks, Roster, Row
from kgrade.settings import Settings

TAKEN_AS_EXPORTED = (
    "This folder is from an earlier kgrade, which kept no note of exports. "
    "Each mark that stood in it is treated as exported."
)


def with_earlier_doubts(out: Path, members: Sequence[Member]) -> list[Member]:
    """Rows that were flagged as made for an earlier upload stay so."""
    old = store.read_stored(out / REGISTER, RegisterOfFormat1)
    doubted = {
        m.student.id for m in (old.members if old else ()) if m.decided_on not in ("", m.upload)
    }

    def doubting(decision: Decision) -> Decision:
        if decision.subject is None or decision.adjustment.question == LATE:
            return decision
        return replace(decision, subject=replace(decision.subject, work=""))

    return [
        replace(m, decisions=list(map(doubting, m.decisions))) if m.student.id in doubted else m
        for m in members
    ]


def with_fingerprints(out: Path, roster: Roster, settings: Settings) -> Roster:
    """So that the first run can say why a mark moved."""
    today = {digest_as_written(settings, c): settings_digest(settings, c) for c in (True, False)}
    rows = list(roster.rows)
    for place, row in enumerate(rows):
        if record := store.read_record(out, row.folder):
            old = record.fingerprint.settings
            fingerprint = replace(record.fingerprint, settings=today.get(old, old))
            rows[place] = replace(row, graded_from=fingerprint)
    return replace(roster, rows=rows)


def require_same_settings(out: Path, rows: Sequence[Row], settings: Settings) -> None:
    """Without --config, go on only if the settings at hand give the marks that are stored."""
    digests = {digest_as_written(settings, confined) for confined in (True, False)}
    judged_alike, added_alike = [], []
    for row in rows:
        if record := store.read_record(out, row.folder):
            judged_alike.append(record.fingerprint.settings in digests)
            applied = [_as_a_row(change) for change in row.marks.changes]
            marks = final_marks(record.result, row.student, settings, applied)
            added_alike.append(marks.possible == row.marks.possible)
            added_alike.append(row.marks.total in (None, marks.total))
    if judged_alike and not (any(judged_alike) and all(added_alike)):
        raise UserError(
            f"{out} was graded by an earlier kgrade, with settings that it did not record and that "
            "differ from those at hand. Give --config once (a file that holds {} for the defaults)."
        )


def _as_a_row(change: Change) -> Adjustment:
    if change.question != LATE:
        return Adjustment(change.question, change.after)
    # Format 1 kept the days only in these words. The late policy must price them as it did.
    if days := re.match(r"(\d+) days? late: ", change.reason):
        return Adjustment(LATE, days=int(days[1]))
    return Adjustment(LATE, (change.before or 0) - change.after)


def assumed_exports(
    rows: Sequence[Row], adjustments: Adjustments, known: Mapping[str, Exported]
) -> dict[str, Exported]:
    return {
        row.student.id: replace(
            known.get(row.student.id, Exported(row.marks)),
            adjustments=_applied(row.marks, adjustments.of(row.student.id)),
        )
        for row in rows
        if row.marks.status == "graded" or row.student.id in known
    }


def _applied(marks: Marks, adjustments: Sequence[Adjustment]) -> list[Adjustment]:
    """Those of today's rows that the stored marks show."""
    given = {change.question: change.after for change in marks.changes}
    return [
        each
        for each in adjustments
        if each.question in given and (each.question == LATE or each.points == given[each.question])
    ]
