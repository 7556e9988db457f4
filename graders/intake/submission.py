"""Chooses, from all that a student handed in, the one document to grade."""

import posixpath
import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from kgrade.intake.answers import (
    answer_count,
    borrowings,
    definitions,
    explanations,
    imported_modules,
    signs_of_other_work,
)
from kgrade.intake.archives import unpacked
from kgrade.intake.documents import Document, Unreadable, read_document
from kgrade.intake.files import Upload
from kgrade.intake.uploads import Refusal, shown
from kgrade.lesson.source import Lesson
from kgrade.sandbox.inside.messages import MAX_FILE_BYTES, Cell, Program, file_to_run

WHAT_TO_SEND = "Hand in the notebook itself: the .ipynb file that you filled in."
MAX_SUPPORT_BYTES = 32 * 2**20
MAX_RIVALS = 4
MAX_CODE_IN_ALL = 5_000_000  # characters, over all of an upload's notebooks and scripts

_FINAL = re.compile(r"(?<!not.)(?<!pre)(?<!pre.)(final|submi(t|ssion))", re.IGNORECASE)


@dataclass
class Submission:
    program: Program | None = None  # None if there is nothing to grade
    file: str = ""
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for the TA
    explanations: dict[int, str] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    # What its text shows, to be held against what running it shows:
    answered: frozenset[str] = frozenset()  # the graded names that it seems to define
    passed_checks: frozenset[str] = frozenset()
    signs_of_other_work: int = 0
    rivals: dict[str, Program] = field(default_factory=dict)  # other files that may earn more


@dataclass(frozen=True)
class _Candidate:
    name: str
    answers: dict[str, str]  # their text, by graded name
    count: int
    parts: list[str]  # the other files from which it takes answers


def read_submission(upload: Upload, lesson: Lesson) -> Submission:
    try:
        if upload.refusal:
            raise Refusal(upload.refusal)
        files = unpacked(upload.files)
        documents, unreadable = _read_all(files)
    except Refusal as refusal:
        return _nothing(f"The upload was not opened. {refusal}")
    candidates = _candidates(documents, lesson)
    if not candidates:
        arrived = {name: str(what) for name, what in unreadable.items()}
        for name, document in documents.items():
            kind = "text or code" if document.is_script else "a notebook"
            arrived[name] = f"{kind} with none of this problem set's functions"
        what = _some([f"{shown(name)} is {what}" for name, what in arrived.items()])
        return _nothing(f"Nothing could be graded: {what or 'no file arrived'}.")

    best, *others = candidates
    document = documents[best.name]
    submission = Submission(
        _program(best.name, documents, files),
        best.name,
        imports=imported_modules(documents.values()),
        answered=frozenset(best.answers),
        passed_checks=document.passed_checks,
        signs_of_other_work=0 if best.parts else signs_of_other_work(document, lesson),
    )
    if document.has_text_around:
        submission.flags.append(
            f"{shown(best.name)} has other text around the notebook, so Jupyter cannot open it. "
            "The notebook was graded, and the rest was not read."
        )
    for name in (best.name, *best.parts):
        for number, text in explanations(documents[name], lesson).items():
            submission.explanations[number] = submission.explanations.get(number) or text
    others = [other for other in others if other.name not in best.parts]
    if others:
        submission.notes.append(
            f"Several files could be the work. {shown(best.name)} was graded. "
            f"Not graded: {_some([shown(other.name) for other in others])}."
        )
    versions = [o.name for o in others if o.answers and documents[o.name].code != document.code]
    submission.rivals = {name: _program(name, documents, files) for name in versions[:MAX_RIVALS]}
    if untried := [shown(name) for name in versions[MAX_RIVALS:]]:
        submission.flags.append(f"{shown(best.name)} was graded. Not even tried: {_some(untried)}.")
    rivals = [
        shown(other.name)
        for other in others
        if other.answers.keys() - best.answers.keys()
        or (other.count == best.count and other.answers != best.answers)
    ]
    if rivals:
        submission.flags.append(
            f"{shown(best.name)} was graded, but as many answers, or answers that it lacks, are in "
            f"{_some(rivals)}. Check which is the work."
        )
    doubtful = [
        f"{shown(name)} is {what}"
        for name, what in unreadable.items()
        if what.may_be_the_work or not best.answers
    ]
    if doubtful and any(n not in best.answers for each in lesson.questions for n in each.names):
        submission.notes.append(f"Not read: {_some(doubtful)}.")
        submission.flags.append(f"{shown(best.name)} is unfinished, and {_some(doubtful)}.")
    return submission


def _nothing(cause: str) -> Submission:
    return Submission(notes=[cause, WHAT_TO_SEND], flags=[cause])


def _some(items: list[str]) -> str:
    return "; ".join(items[:5]) + (f"; and {len(items) - 5} more" if len(items) > 5 else "")


def _read_all(files: dict[str, bytes]) -> tuple[dict[str, Document], dict[str, Unreadable]]:
    documents, unreadable, size = {}, {}, 0
    for name, data in files.items():
        try:
            documents[name] = read_document(name, data)
        except Unreadable as what:
            unreadable[name] = Unreadable(str(what), what.may_be_the_work)  # without its frames
            continue
        size += sum(len(cell.source) + 20 for cell in documents[name].code)
        if size > MAX_CODE_IN_ALL:
            raise Refusal(f"It holds more than {MAX_CODE_IN_ALL:,} characters of code.")
    return documents, unreadable


def _candidates(documents: dict[str, Document], lesson: Lesson) -> list[_Candidate]:
    """The documents that define or borrow any graded name, the likeliest to be the work first."""
    own = {name: definitions(document, lesson) for name, document in documents.items()}
    lenders = {posixpath.basename(name): name for name in documents if own[name]}
    candidates = []
    for name, document in documents.items():
        found, parts = dict(own[name]), []
        for path, names in borrowings(document) if len(documents) > 1 else ():
            part = lenders.get(file_to_run(path, lenders) or "", name)
            if part != name and part not in parts:
                parts.append(part)
                lent = {n: text for n, text in own[part].items() if names is None or n in names}
                found |= {n: text for n, text in lent.items() if names or not found.get(n)}
        if found:
            answers = {graded: text for graded, text in found.items() if text}
            candidates.append(_Candidate(name, answers, answer_count(answers, lesson), parts))
    # The choice is shown to the student at once, so it must not depend on any hidden test.
    most = max((candidate.count for candidate in candidates), default=0)

    def rank(candidate: _Candidate) -> tuple[bool, int, bool, int, str]:
        """Of equals, a notebook holds the explanations, and one that borrows is for scratch."""
        name, count = candidate.name, candidate.count
        is_final = 2 * count >= most > 0 and _FINAL.search(posixpath.basename(name))
        return not is_final, -count, documents[name].is_script, len(candidate.parts), name

    return sorted(candidates, key=rank)


def _program(chosen: str, documents: dict[str, Document], files: dict[str, bytes]) -> Program:
    """The other files lie as they did round the chosen one; those outside its folder join it."""
    folder = posixpath.dirname(chosen) + "/"
    siblings: dict[str, list[Cell]] = {}
    support: dict[str, bytes] = {}
    room = MAX_SUPPORT_BYTES
    for name in sorted(files, key=lambda name: (name not in documents, len(files[name]))):
        inside = folder == "/" or name.startswith(folder)
        local = name.removeprefix(folder) if inside else posixpath.basename(name)
        if name == chosen or (not inside and folder + local in files):
            continue
        if name in documents:
            cells = documents[name].code
            siblings[local] = [replace(c, start=replace(c.start, file=local)) for c in cells]
        if len(files[name]) <= min(room, MAX_FILE_BYTES):
            support[local] = files[name]
            room -= len(files[name])
    return Program(documents[chosen].code, siblings, support)
