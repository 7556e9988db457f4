"""No LMS: each file or subfolder is one student, whose id is its stem."""

import re
from functools import cache
from typing import Literal

from kgrade.intake.listing import Item
from kgrade.intake.lms.attempt import Attempt
from kgrade.lesson.source import load_lesson
from kgrade.results.roster import Student

NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.I)
WORK = re.compile(r"(\.ipynb(\.txt|\.json)?|\.py(\.txt)?|\.zip)$", re.I)
SUFFIX = re.compile(r"(?<=.)(\.ipynb|\.py|\.tar)?\.[A-Za-z0-9]{1,5}$", re.I)
COURSE_MODULE = re.compile(r"kmeans_(tools|checks)\.py", re.I)
STAFF_FILE = re.compile(
    r"[.~].*|readme(\..*)?|index\.html?|requirements\.txt|autograder\.zip|.*-feedback\.zip"
    r"|(adjustments|gradebook|grades)\.txt|.*\.(csv|tsv|xlsx?|ods|json|ya?ml|toml|ini|log)",
    re.I | re.S,
)
# Words that name a version of the work, not a person.
WORK_WORDS = re.compile(
    r"\b(k ?means|template|untitled|cop(y|ie|ia)|of|draft|final|backup|old|new|my|work|scratch"
    r"|solutions?|solved|answers?|notebook|assignment|homework|hw|ps|pset|problem|set|lab|part"
    r"|version|v|tests?|notes|main|src|code|data|lib|helpers?|utils?|tools|checks|original"
    r"|starter|blank|clustering|experiments?) ?\d?\b"
)
CLASS_WORDS = {"submissions", "students", "class", "cohort"}
STUDENT_ID = re.compile(r"\b[a-z]{0,3}(?!20\d\d\b)\d{4,}\b|@", re.I)  # but not a year
MAX_VERSIONS = 5  # more notebooks than this are unlikely to be one person's

Owner = Literal["class", "student", "unclear"]


def is_candidate(item: Item) -> bool:
    """Whether this could be a student's, and is not something that the staff left lying here."""
    if item.problem or COURSE_MODULE.fullmatch(item.name):
        return False
    if item.is_folder:
        return not item.name.startswith(".")
    return bool(NOTEBOOK.search(item.name)) or not STAFF_FILE.fullmatch(item.name)


def stem(item: Item) -> str:
    return (item.name if item.is_folder else SUFFIX.sub("", item.name)).strip() or "_"


def read(items: list[Item]) -> list[Attempt]:
    """A PDF beside a notebook of the same stem is that student's. Alone, it is all they sent."""
    attempts = []
    by_stem: dict[str, Attempt] = {}
    # Where stems clash, the first keeps the plain id.
    for item in sorted(
        items, key=lambda item: (not NOTEBOOK.search(item.name), not _is_work(item))
    ):
        attempt = by_stem.get(stem(item))
        if attempt is None or _is_work(item):
            attempt = Attempt(Student(stem(item)), person=item.place)
            attempts.append(attempt)
            by_stem.setdefault(stem(item), attempt)
        attempt.add(item)
    return attempts


def _is_work(item: Item) -> bool:
    return item.is_folder or bool(WORK.search(item.name))


def whose(container: str, items: list[Item]) -> Owner:
    """Whether `items` are named after several people, or after versions of one person's work.

    `container` is the stem of the zip or folder that holds them.
    """
    work, owners = _work_and_owners(items)
    people = set(owners) - {""}
    title = set(own_words(container).split())
    if len(people) <= 2 and any(
        set(person.split()) <= title for person in people if person[0].isalpha()
    ):
        return "student"
    if title & CLASS_WORDS and owners and "" not in owners:
        return "class"
    if is_named_for_topics(items):
        return "student"
    named_for_one = STUDENT_ID.search(container.replace("_", " ")) and not title & CLASS_WORDS
    if (
        named_for_one
        and 1 < len(people) <= MAX_VERSIONS
        and not any(map(STUDENT_ID.search, people))
    ):
        return "unclear"
    one_persons = "" in owners or any(COURSE_MODULE.fullmatch(item.name) for item in items)
    if len(people) > (2 if one_persons else 1):
        return "class"
    authors = {own_words(stem(item)) for item in work} - {""}
    if len(people) > 1 or len(owners) > MAX_VERSIONS or (not one_persons and len(authors) > 1):
        return "unclear"
    return "student"


def is_named_for_topics(items: list[Item]) -> bool:
    """Whether every name is the lesson's. One among others proves nothing: Lloyd is a surname."""
    words = {word for name in _work_and_owners(items)[1] for word in name.split()}
    return bool(words) and words <= _topics()


def _work_and_owners(items: list[Item]) -> tuple[list[Item], list[str]]:
    work = [item for item in items if is_candidate(item) and _holds(WORK, item)]
    # A script beside a notebook is most often a module that the notebook imports.
    packed = [item for item in work if _holds(NOTEBOOK, item) or item.name.lower().endswith(".zip")]
    return work, [own_words(stem(item)) for item in packed or work]


@cache
def _topics() -> set[str]:
    """The words of the lesson's questions and readings, after which students name their files."""
    lesson = load_lesson()
    titles = [f"{question.id} {question.title}" for question in lesson.questions]
    titles += [reading.title for reading in lesson.readings]
    return {word for title in titles for word in own_words(title).split() if len(word) > 3}


def _holds(pattern: re.Pattern[str], item: Item) -> bool:
    names = [source.name for source in item.sources()] if item.is_folder else [item.name]
    return any(map(pattern.search, names))


def own_words(name: str) -> str:
    """What is left of a name without words such as "kmeans (1)" and "final"."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"\(\d+\)", "", name.casefold()))
    return " ".join(WORK_WORDS.sub(" ", words).split())
