"""What grading one upload found. Every page, table and gradebook is made from this.

A result depends on the upload, the tests and the settings alone. Who handed it in, when, and
what the staff decided are kept apart, in `roster.py`, so that a regrade cannot erase them.
"""

from typing import Literal

from msgspec import Struct

from kgrade.sandbox.inside.messages import Listing, Place, Problem, PublicCheck

Status = Literal[
    "graded",
    "review",  # has marks, but a flag says why a person should look before they count
    "unreadable",  # nothing to grade arrived: no points, and a flag
    "grader_fault",  # our failure: no total exists, and none may be shown or exported
]
Verdict = Literal["right", "side_rule", "wrong", "blank", "missing", "barred", "stopped", "fault"]
RuleKind = Literal["form", "main", "side"]


class Counterexample(Struct, frozen=True):
    code: str  # ready to paste into the notebook
    expected: str
    got: str


class Segment(Struct, frozen=True):
    start: tuple[float, float]
    end: tuple[float, float]
    label: str  # segments with one label share a style and a line in the legend


class Scatter(Struct, frozen=True, tag="scatter"):
    caption: str
    points: list[tuple[float, float]]
    groups: list[int]
    focus: int | None = None
    crosses: list[tuple[float, float]] = []
    segments: list[Segment] = []


class Frequencies(Struct, frozen=True, tag="frequencies"):
    caption: str
    labels: list[str]
    expected: list[float]  # fractions of the draws, as `observed` is
    observed: list[float]


class RuleResult(Struct, frozen=True):
    text: str
    kind: RuleKind
    outcome: Literal["held", "broken", "not_run"]
    reason: str = ""
    counterexample: Counterexample | None = None
    place: Place | None = None  # the student's line that failed
    picture: Scatter | Frequencies | None = None


class Mistake(Struct, frozen=True):
    name: str
    title: str
    advice: str


class QuestionResult(Struct, frozen=True):
    id: str
    title: str
    points: float
    max_points: float
    verdict: Verdict
    rules: list[RuleResult] = []  # the most basic first
    mistakes: list[Mistake] = []
    note: str = ""  # for the student: why it is blank or missing, or that a stand-in was used
    place: Place | None = None  # where the note points
    listings: list[Listing] = []  # the function, then any helper that holds a failing line
    doubt: str = ""  # for the TA: why this mark needs a look


class Result(Struct, frozen=True):
    status: Status
    file: str = ""  # the file that was graded
    notes: list[str] = []  # about the upload itself, so safe to show before publication
    flags: list[str] = []  # for the TA; may follow from hidden tests, so never shown early
    problems: list[Problem] = []  # cell errors and blanks, found before any hidden test ran
    public_checks: dict[str, PublicCheck] = {}
    questions: list[QuestionResult] = []  # always one per question that is switched on
    explanations: dict[int, str] = {}  # by the reading's number; "" where none was written
    imports: list[str] = []  # the top-level modules that the upload's code names in an import
