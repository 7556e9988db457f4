"""Chooses, from all that a student handed in, the one document to grade."""

import posixpath
import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from kgrade.intake.answers import answer_count, answered, definitions, explanations
from kgrade.intake.archives import unpacked
from kgrade.intake.documents import Document, Unreadable, read_document
from kgrade.intake.files import Upload
from kgrade.intake.uploads import Refusal, shown
from kgrade.lesson.source import Lesson
from kgrade.sandbox.inside.messages import Cell, Program

WHAT_TO_SEND = "Hand in the notebook itself: the .ipynb file that you filled in."
MAX_SUPPORT_FILE_BYTES = 16 * 2**20
MAX_SUPPORT_BYTES = 32 * 2**20
MAX_CODE_IN_ALL = 5_000_000  # characters, over all of an upload's notebooks and scripts

_USES_FILES = re.compile(r"^.{0,40}?(?:\bimport\b|%run\b|'run').{0,300}", re.MULTILINE)


@dataclass
class Submission:
    program: Program | None = None  # None if there is nothing to grade
    file: str = ""
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for the TA
    explanations: dict[int, str] = field(default_factory=dict)


def read_submission(upload: Upload, lesson: Lesson) -> Submission:
    try:
        if upload.refusal:
            raise Refusal(upload.refusal)
        files = unpacked(upload.files)
        documents, unreadable = _read_all(files)
    except Refusal as refusal:
        return _nothing(f"The upload was not opened. {refusal}")
    answers = _answers_by_candidate(documents, lesson)
    if not answers:
        arrived = {name: str(what) for name, what in unreadable.items()}
        for name, document in documents.items():
            kind = "text or code" if document.is_script else "a notebook"
            arrived[name] = f"{kind} with none of this problem set's functions"
        what = _some([f"{shown(name)} is {what}" for name, what in arrived.items()])
        return _nothing(f"Nothing could be graded: {what or 'no file arrived'}.")

    counts = {name: answer_count(found, lesson) for name, found in answers.items()}
    best, *others = sorted(
        answers, key=lambda name: (-counts[name], documents[name].is_script, name)
    )
    submission = Submission(_program(best, documents, files), best)
    submission.explanations = explanations(documents[best], lesson)
    if others:
        submission.notes.append(
            f"Several files could be the work. {shown(best)} was graded, as none holds more "
            f"answers. Not graded: {_some([shown(name) for name in others])}."
        )
    rivals = [
        shown(name)
        for name in others
        if answers[name].keys() - answers[best].keys()
        or (counts[name] == counts[best] and answers[name] != answers[best])
    ]
    if rivals:
        submission.flags.append(
            f"{shown(best)} was graded, but as many answers, or answers that it lacks, are in "
            f"{_some(rivals)}. Check which is the work."
        )
    doubtful = [
        f"{shown(name)} is {what}"
        for name, what in unreadable.items()
        if what.may_be_the_work or not answers[best]
    ]
    if doubtful and counts[best] < len(lesson.questions) - 1 + len(lesson.readings):
        submission.notes.append(f"Not read: {_some(doubtful)}.")
        submission.flags.append(f"{shown(best)} is unfinished, and {_some(doubtful)}.")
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


def _answers_by_candidate(
    documents: dict[str, Document], lesson: Lesson
) -> dict[str, dict[str, str]]:
    """A file that another one imports or runs is part of that one, and no candidate itself."""
    own = {name: definitions(document, lesson) for name, document in documents.items()}
    stems = {name: posixpath.basename(name).partition(".")[0] for name in own if own[name]}
    parts: dict[str, list[str]] = {}
    for name, document in documents.items():
        lines = [line for cell in document.code for line in _USES_FILES.findall(cell.source)]
        # Only a script can be imported, so `import kmeans` does not mean kmeans.ipynb.
        imported = set(re.findall(r"[\w-]+", " ".join(lines))) if len(documents) > 1 else set()
        run = " ".join(line for line in lines if "run" in line)[:10_000]
        parts[name] = [
            other
            for other, stem in stems.items()
            if other != name
            and (stem in imported if documents[other].is_script else stem and stem in run)
        ]
    used = {part for name in parts for part in parts[name] if name not in parts[part]}
    return {
        name: {
            graded: text
            for part in (*parts[name], name)
            for graded, text in answered(own[part]).items()
        }
        for name in documents
        if name not in used and (own[name] or parts[name])
    }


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
        if len(files[name]) <= min(room, MAX_SUPPORT_FILE_BYTES):
            support[local] = files[name]
            room -= len(files[name])
    return Program(documents[chosen].code, siblings, support)
