"""Results built by hand, for testing all that comes after the judge."""

import random

from msgspec.structs import replace

from kgrade.lesson.source import load_lesson
from kgrade.results.record import (
    Counterexample,
    Frequencies,
    Mistake,
    QuestionResult,
    Result,
    RuleResult,
    Scatter,
    Segment,
)
from kgrade.sandbox.inside.messages import Listing, Place, Problem, PublicCheck

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)">\x1b[2J\u202e=SUM(A1)\x00'
MISTAKE = Mistake("not_squared", "Distances are not squared", "What should a far point cost?")
LISTING = Listing(
    Place(7, 3),
    "def f(X, labels, centers):\n    gaps = X - centers[labels]\n    return gaps.sum()\n",
)
SCATTER = Scatter(
    "Point 0 is ringed.",
    points=[(0, 0), (1, 2), (1, 2), (6, 1), (7, 3), (3, -3)],
    groups=[0, 0, 0, 4, 4, 9],
    focus=0,
    crosses=[(6.5, 2)],
    segments=[Segment((0, 0), (1, 2), "a = 2.24"), Segment((0, 0), (3, -3), "b = 4.24")],
)
FREQUENCIES = Frequencies("The second seed.", ["row 1", "row 2"], [0.1, 0.9], [0.25, 0.75])
RULES = [
    RuleResult("It returns a number.", "form", "held"),
    RuleResult(
        "The cost is the sum of squares.",
        "main",
        "broken",
        "The value differs.",
        Counterexample("f(np.array([[2.0]]), np.array([0]), np.array([[0.0]]))", "4.25", "2.125"),
        Place(7, 5),
        SCATTER,
    ),
    RuleResult("Each row is as likely.", "main", "broken", "Too often.", picture=FREQUENCIES),
    RuleResult("A centre may be unused.", "side", "not_run"),
]


def made_up(wrong=(), lesson=None, **fields):
    """Full marks, but for a quarter of the points on each question in `wrong`."""
    lesson = lesson or load_lesson()
    questions = [
        QuestionResult(q.id, q.title, q.points / 4, q.points, "wrong", RULES, [MISTAKE])
        if q.id in wrong
        else QuestionResult(q.id, q.title, q.points, q.points, "right", RULES[:1])
        for q in lesson.questions
    ]
    result = Result(
        "graded",
        "kmeans.ipynb",
        problems=[Problem("error", "ZeroDivisionError: division by zero", Place(4, 2))],
        public_checks={
            "lloyd": PublicCheck(True, "ok"),
            "standardize": PublicCheck(False, "Got 3."),
        },
        questions=[replace(question, listings=[LISTING]) for question in questions],
        explanations={r.number: f"On {r.title}: the cost stops falling." for r in lesson.readings},
    )
    return replace(result, **fields)


def varied(seed, lesson=None):
    """About one answer in six is wrong, and each explanation has a few sentences."""
    lesson, rng = lesson or load_lesson(), random.Random(seed)
    words = ["the", "cost", "falls", "until", "each", "blob", "has", "its", "own", "centre"]
    return made_up(
        [question.id for question in lesson.questions if rng.random() < 1 / 6],
        lesson,
        explanations={r.number: " ".join(rng.choices(words, k=60)) for r in lesson.readings},
    )


def hostile(text=HOSTILE):
    """`text` wherever a student's own words can land."""
    place = Place(1, 1, text)
    pictures = [replace(SCATTER, caption=text), Frequencies(text, [text], [1.0], [0.0])]
    rules = [
        RuleResult("A rule.", "main", "broken", text, Counterexample(text, text, text), place, each)
        for each in pictures
    ]
    first, *others = made_up(["kmeans_cost"]).questions
    first = replace(first, rules=rules, note=text, place=place, listings=[Listing(place, text)])
    return Result(
        "review",
        text,
        [text],
        [text],
        [Problem("error", text, place)],
        {"lloyd": PublicCheck(False, text)},
        [first, *others],
        {1: text},
    )
