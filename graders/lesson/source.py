"""Reads `assignment/lesson.md`, whose syntax is described at its top, and applies the settings."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from msgspec import Struct

from kgrade.errors import UserError
from kgrade.settings import Options

READINGS = "readings"
DEFAULTS = Options()
SECTION_LINE = re.compile(r"^::: +(.*)\n", re.MULTILINE)
FENCE = re.compile(r"^```(?:python )?(imports|demo|answer|hints|explain)\n(.*?)\n```$", re.M | re.S)


class Question(Struct, frozen=True):
    id: str
    title: str
    points: float
    names: tuple[str, ...]


class Reading(Struct, frozen=True):
    number: int
    title: str
    prompt: str
    variables: tuple[str, ...]


class Exercise(Struct, frozen=True):
    """What one public check covers: a function, or one reading."""

    id: str
    question: str
    names: tuple[str, ...]

    @property
    def is_function(self) -> bool:
        return self.question != READINGS


class Block(Struct, frozen=True):
    """A run of prose or one fenced block. `section` is the id of the section that holds it."""

    id: str
    kind: str
    text: str
    section: str


class Lesson(Struct, frozen=True):
    questions: list[Question]
    readings: list[Reading]
    blocks: list[Block]

    @property
    def exercises(self) -> list[Exercise]:
        functions = [Exercise(q.id, q.id, q.names) for q in self.questions if q.id != READINGS]
        readings = [Exercise(f"reading_{r.number}", READINGS, r.variables) for r in self.readings]
        return functions + readings


class Section(Struct, frozen=True):
    kind: str
    id: str
    part: str
    title: str
    points: float
    needs: frozenset[str]
    body: str

    def fenced(self, kind: str) -> str:
        return str(dict(FENCE.findall(self.body))[kind])


def assignment_text(name: str) -> str:
    return files("kgrade.assignment").joinpath(name).read_text("utf-8")


def load_lesson(options: Options = DEFAULTS) -> Lesson:
    """The lesson as it is set: without what is switched off, and with the chosen points."""
    points = tuple(options.points.items())
    return _lesson(frozenset(options.off), points, options.explanation_points)


@cache
def _lesson(
    off: frozenset[str], chosen_points: tuple[tuple[str, float], ...], explanation_points: float
) -> Lesson:
    sections = list(_parse(assignment_text("lesson.md")))
    points = {s.id: s.points for s in sections if s.kind == "question"}
    switches = [s.id for s in sections if s.kind != "section"]
    _refuse_unknown("off", set(off), [*switches, READINGS])
    _refuse_unknown("points", set(dict(chosen_points)), [*points, READINGS])

    sections = _remaining(sections, off)
    readings = [_reading(s) for s in sections if s.kind == "reading"]
    points |= {READINGS: float(len(readings)), **dict(chosen_points)}
    questions = [
        Question(s.id, s.title, points[s.id], (s.id,)) for s in sections if s.kind == "question"
    ]
    if readings:
        variables = tuple(name for reading in readings for name in reading.variables)
        questions.append(Question(READINGS, "The readings", points[READINGS], variables))
    if not questions:
        raise UserError("`off` switches off every question, which leaves nothing to set")

    total = sum(question.points for question in questions) + explanation_points * len(readings)
    blocks: list[Block] = []
    for section in sections:
        heading = ""
        if section.kind == "question":
            heading = f"### Exercise: {section.title} ({_in_words(points[section.id])})"
        elif section.kind == "reading":
            name = section.id.replace("_", " ").capitalize()
            worth = _in_words(points[READINGS] / len(readings))
            if explanation_points:
                worth += f", and {explanation_points:g} for the explanation"
            heading = f"### {name}: {section.title} ({worth})"
        text = f"{heading}\n{section.body}".replace("%TOTAL%", _in_words(total))
        blocks += _blocks(section.id, text)
    return Lesson(questions, readings, blocks)


def _parse(text: str) -> Iterator[Section]:
    _, *pieces = SECTION_LINE.split(text)
    part = ""
    for line, body in zip(pieces[::2], pieces[1::2], strict=True):
        kind, section_id, *pairs = shlex.split(line)
        if kind not in ("part", "section", "question", "reading"):
            raise UserError(f"lesson.md: `::: {line}` starts no known kind of section")
        given = dict(pair.split("=", 1) for pair in pairs)
        part = section_id if kind == "part" else given.get("part", part)
        needs = frozenset(given.get("needs", "").replace(",", " ").split())
        points = float(given.get("points", 0))
        yield Section(kind, section_id, part, given.get("title", ""), points, needs, body)


def _refuse_unknown(setting: str, given: set[str], known: list[str]) -> None:
    if unknown := sorted(given.difference(known)):
        raise UserError(
            f"`{setting}` names `{unknown[0]}`, which is not one of: {', '.join(known)}"
        )


def _remaining(sections: list[Section], off: frozenset[str]) -> list[Section]:
    gone = {
        s.id
        for s in sections
        if s.id in off or s.part in off or (s.kind == "reading" and READINGS in off)
    }
    kept = [s for s in sections if s.id not in gone and not s.needs & gone]
    parts_with_work = {s.part for s in kept if s.kind in ("question", "reading")}
    return [s for s in kept if not s.part or s.part in parts_with_work]


def _reading(section: Section) -> Reading:
    variables = re.findall(r"^(\w+) =", section.fenced("answer"), re.MULTILINE)
    prompt = " ".join(section.fenced("explain").split())
    return Reading(int(section.id.removeprefix("reading_")), section.title, prompt, (*variables,))


def _blocks(section_id: str, text: str) -> Iterator[Block]:
    """Ids count within a section and a kind, so that an edit elsewhere leaves them as they were."""
    pieces = FENCE.split(text)
    found = [("prose", pieces[0])]
    for kind, fenced, prose in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        found += [(kind, fenced), ("prose", prose)]
    seen: Counter[str] = Counter()
    for kind, content in found:
        if content.strip():
            seen[kind] += 1
            suffix = f"-{seen[kind]}" if seen[kind] > 1 else ""
            yield Block(f"{section_id}-{kind}{suffix}", kind, content.strip(), section_id)


def _in_words(points: float) -> str:
    return f"{round(points, 2):g} point{'' if points == 1 else 's'}"
