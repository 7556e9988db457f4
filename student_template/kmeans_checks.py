"""The public checks of the k-means problem set: a few small examples for each exercise."""

import contextlib
import copy
import dis
import inspect
import re
import sys
import traceback
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from numbers import Number
from types import CodeType
from typing import Any

import numpy as np

Function = Callable[..., Any]
BLANK = re.compile(r"_{4,}")

# For each function, pairs of arguments and expected result. A list is passed as an array.
CORNERS = [[0.0, 0.0], [0.0, 3.0], [4.0, 0.0], [4.0, 3.0]]
LINE = [[0.0], [2.0], [7.0], [10.0], [13.0]]
EXAMPLES: dict[str, list[tuple[tuple[Any, ...], Any]]] = {
    "kmeans_cost": [
        ((CORNERS, [0, 0, 1, 1], [[0.0, 1.0], [4.0, 1.0]]), 10),
        ((LINE, [1, 0, 0, 1, 1], [[3.0], [10.0]]), 126),
    ],
    "silhouette_point": [
        ((CORNERS, [0, 0, 1, 1], 0), 1 / 3),
        ((LINE, [0, 0, 1, 2, 1], 2), -0.5),
        ((LINE, [0, 0, 1, 2, 1], 3), 0),
    ],
    "mean_silhouette": [
        ((CORNERS, [0, 0, 1, 1]), 1 / 3),
        ((LINE, [0, 0, 1, 1, 1]), (0.8 + 0.75 + 0.25 + 2 / 3 + 0.625) / 5),
    ],
    "standardize": [
        ((CORNERS,), [[-1, -1], [-1, 1], [1, -1], [1, 1]]),
        (([[1.0, 6.0], [5.0, 6.0]],), [[-1, 0], [1, 0]]),
    ],
    "success_rate": [
        (([200.0, 201.5, 203.0, 350.0], 200.0), 0.5),
        (([9.0, 10.0, 11.0, 13.0, 40.0], 8.0, 0.5), 0.6),
    ],
    "restarts_needed": [((0.5,), 7), ((0.3, 0.95), 9), ((1.0,), 1)],
    "lloyd": [
        ((LINE, [[0.0], [3.0]]), ([0, 0, 1, 1, 1], [[1], [10]], 2)),
        ((LINE, [[0.0], [3.0]], 1), ([0, 0, 1, 1, 1], [[0], [8]], 1)),
        (
            (CORNERS, [[1.0, 1.0], [5.0, 2.0], [50.0, 50.0]]),
            ([0, 0, 1, 1], [[0, 1.5], [4, 1.5], [50, 50]], 1),
        ),
    ],
    "prob_no_empty_cluster": [((3, 2), 3 / 4), ((4, 3), 4 / 9)],
    "prob_one_seed_per_group": [((2, 2), 2 / 3), ((4, 5), 625 / 4845)],
}

# The form of each reading's answers: a kind of number, or the words to choose from.
WHOLE, PAIR, RATE = "a whole number", "a list of two whole numbers", "a number from 0 to 1"
YES_OR_NO = ("yes", "no")
STARTS = ("random_partition", "random_points", "kmeans_plus_plus")
FORMS: dict[str, str | tuple[str, ...]] = {
    "reading_1_elbow": WHOLE,
    "reading_2_pick_tight": WHOLE,
    "reading_2_pick_wide": WHOLE,
    "reading_3_elbows": PAIR,
    "reading_3_pick": WHOLE,
    "reading_4_scaling": ("constant", "1/k", "1/k^2"),
    "reading_4_evidence": YES_OR_NO,
    "reading_5_pick": WHOLE,
    "reading_5_are_rings": YES_OR_NO,
    "reading_6_pick_dm": WHOLE,
    "reading_6_pick_cm": WHOLE,
    "reading_6_right": ("decimetres", "centimetres"),
    "reading_7_rate_random": RATE,
    "reading_7_rate_plus_plus": RATE,
    "reading_7_restarts": WHOLE,
    "reading_8_loses_clusters": STARTS,
    "reading_8_fewest_rounds": STARTS,
}

# The grader reads the answers with these too. Spaces, brackets and FILLER are taken out first.
SPELLINGS = {
    "yes": r"y|yes|yep|yeah|true|1",
    "no": r"n|no|nope|nah|false|0",
    "constant": r"const(ant)?",
    "1/k": r"(1|one)(/|over)k(\^1)?|k\^-1|inverse(ly)?k?",
    "1/k^2": r"(1|one)(/|over)k(\^?2|squared|\*k)|k\^-2",
    "decimetres": r"d[eé]cim[eè]t(re|er)s?|dm",
    "centimetres": r"centim[eè]t(re|er)s?|cm",
    "random_partition": r"(random)?partition(s|ing)?",
    "random_points": r"(random)?(data)?points?",
    "kmeans_plus_plus": r"(kmeans)?(\+\+|plusplus|pp)",
}
FILLER = re.compile(
    r"\b(the|it|is|at( least)?|in|to|of|and|o|about|around|roughly|approx(imately)?|proportional"
    r"|cost|elbows?|picks?|clusters|groups|runs|(re)?starts?|init(iali[sz]ation)?|method|function)"
    r"\b|[$=:~≈∝'\"]"
)
NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
DEPRECATIONS = (DeprecationWarning, FutureWarning)


class NotYet(Exception):
    """A check did not pass. The message is for the student."""


def check(name: str) -> None:
    """Try the caller's answer to an exercise or a reading, and print how it went."""
    passed, message = run_check(name, sys._getframe(1).f_globals)
    print("\N{CHECK MARK}" if passed else "\N{BALLOT X}", message)


def run_check(name: str, namespace: dict[str, Any]) -> tuple[bool, str]:
    """Whether the answer in `namespace` passes, and a message that says why."""
    variables = [variable for variable in FORMS if variable.startswith(f"{name}_")]
    if not (variables or name in EXAMPLES or name in STARTS):
        return False, f"There is no check called {name!r}."
    try:
        if variables:
            for variable in variables:
                _check_form(variable, namespace.get(variable, ...))
            return True, f"{name} has the right form. Hidden tests will judge whether it is right."
        with _deprecations() as notes:
            _check_function(name, namespace.get(name))
    except NotYet as problem:
        return False, f"{name}: {problem}"
    passes = f"{name} passes the public check. Hidden tests remain, and they try many more cases."
    return True, "\n  ".join([passes, *list(dict.fromkeys(notes))[:3]])


@contextlib.contextmanager
def _deprecations() -> Iterator[list[str]]:
    """A note for each deprecated line of the student's own. Other warnings show as usual."""
    notes: list[str] = []
    show_as_usual = warnings.showwarning

    def note(message: Any, category: type[Warning], filename: str, line: int, *rest: Any) -> None:
        if not issubclass(category, DEPRECATIONS):
            show_as_usual(message, category, filename, line, *rest)
        elif "-packages" not in filename:
            advice = "is deprecated, and newer libraries refuse it, so it is best changed"
            notes.append(f"Line {line} {advice}: {str(message)[:300]}")

    with warnings.catch_warnings():
        warnings.showwarning = note  # type: ignore[assignment]
        for kind in DEPRECATIONS:
            warnings.simplefilter("always", kind)
        yield notes


def _check_function(name: str, function: Function | None) -> None:
    if not callable(function):
        raise NotYet("no function has this name yet. Run the cell that defines it.")
    if inspect.isfunction(function) and (lines := sorted(_blank_lines(function.__code__))):
        raise NotYet(f"a blank is left on line {lines[0]}. Put your own code in its place.")
    if name in STARTS:
        _check_start(name, function)
    for given, expected in EXAMPLES.get(name, []):
        arguments = [np.array(value) if isinstance(value, list) else value for value in given]
        call = f"{name}({', '.join(map(_show, arguments))})"
        got = _call(function, arguments, call)
        if not _agrees(got, expected):
            raise _mismatch(call, _show(expected), _show(got))


def _check_start(name: str, function: Function) -> None:
    """Asks only what holds for every right answer, however it draws from `rng`."""
    X, k = np.arange(40.0).reshape(20, 2), 3
    results = []
    for seed in (0, 1, 2, 3, 4, 5, 0):
        call = f"{name}(np.arange(40.0).reshape(20, 2), {k}, np.random.default_rng({seed}))"
        got = _call(function, [X, k, np.random.default_rng(seed)], call)
        values = _numbers(got)
        if name == "random_partition":
            expected = "20 labels, each 0, 1 or 2"
            fits = values.shape == (20,) and set(values.tolist()) <= {0, 1, 2}
        else:
            expected = "3 different rows of X, in an array of shape (3, 2)"
            fits = values.shape == (k, 2) and sum(row in values.tolist() for row in X.tolist()) == k
        if not fits:
            raise _mismatch(call, expected, _show(got))
        results.append(values.tolist())
    if results[0] != results[-1]:
        expected = f"{_show(results[0])}, as before with this seed: use only rng for randomness"
        raise _mismatch(call, expected, _show(got))
    if all(result == results[0] for result in results):
        raise _mismatch(call, "other results for other seeds", f"{_show(got)} for every seed")


def _call(function: Function, arguments: list[Any], call: str) -> Any:
    passed = [copy.copy(value) if isinstance(value, np.ndarray) else value for value in arguments]
    try:
        got = function(*passed)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        if isinstance(error, NameError) and BLANK.fullmatch(error.name or ""):
            raise NotYet(f"a blank is left in {place.name}, on line {place.lineno}.") from None
        lines = [
            f" (line {line})"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code is getattr(function, "__code__", None)
        ]
        problem = f"{type(error).__name__}: {error}"[:300] + "".join(lines[-1:])
        raise _mismatch(call, "a result", problem) from None
    if got is ...:
        raise NotYet("a blank is left. Replace each ... with your code.")
    if got is None:
        raise _mismatch(call, "a result", "None. Is a `return` missing?")
    for before, after in zip(arguments, passed, strict=True):
        if isinstance(before, np.ndarray) and not np.array_equal(before, after):
            raise _mismatch(call, "the arguments left unchanged", f"one changed to {_show(after)}")
    return got


def _blank_lines(code: CodeType) -> Iterator[int]:
    """Finds blanks in the compiled function, since an example may never reach some of them."""
    if any(BLANK.fullmatch(name) for name in code.co_names):
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL" and BLANK.fullmatch(step.argval) and step.positions:
                yield step.positions.lineno or code.co_firstlineno
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _blank_lines(inner)


def _check_form(variable: str, value: Any) -> None:
    if value is ...:
        raise NotYet(f"a blank is left. Give {variable} a value.")
    form = FORMS[variable]
    said = understood(value, form) or []
    if isinstance(form, tuple):
        fits = bool(said)
        form = "one of " + ", ".join(f'"{word}"' for word in form)
    elif form == RATE:
        fits = len(said) == 1 and 0 <= said[0] <= 1 and not (_numbers(value) > 1).any()
    else:
        fits = len(said) == 1 + (form == PAIR) and all(x.is_integer() and x >= 1 for x in said)
    if not fits:
        raise NotYet(f"{variable} should be {form}, but it is {_show(value)}.")


def understood(value: Any, form: str | tuple[str, ...]) -> list[Any] | None:
    """The numbers or the word that an answer gives, or None if a person would have to read it.

    The whole answer must be understood, so "1/k^3" and "not 4" are taken for nothing else.
    """
    text = unicodedata.normalize("NFKC", _as_text(value)).casefold().replace("⁄", "/")
    # A reason, or the choice that was not made, may follow.
    text = re.sub(r"(?<=\S)\s*\((because|since|not)\b[^()]*\)", " ", text.strip())
    text = re.sub(r"(?s)(?<=\S)([\s,;]+(because|since)|\s*[,;]\s*not)\b.*", "", text)
    if form == YES_OR_NO and not re.search(r"\w\W.*\b(yes|or|but|maybe|know|sure|idea)\b", text):
        reason = r"\s*([,.:;!(]|[–—-]\s|\s(evidence|they|there|it)\b)"
        text = re.sub(rf"(?s)^(yes(?!.*\bno\b)|no|nope){reason}.*", r"\1", text)
    if not text.strip("?.'\" "):
        return []
    if form == RATE:
        text = re.sub(r"(?<=\d)\s*(out of|of|in)\s*(?=\d)", "/", text)
    text = FILLER.sub(" ", re.sub(r"[()\[\]{}_]|\.$", " ", text))
    if isinstance(form, tuple):
        word = re.sub(r"\s|(?<=[a-z])-(?=[a-z+])", "", text).replace("**", "^")
        return [choice for choice in form if re.fullmatch(SPELLINGS[choice], word)] or None
    if form == RATE:
        return _rate(text)
    words = re.sub(r"\bk\b|[,;&]", " ", text).split()
    if isinstance(value, str) and len(words) != 1 + (form == PAIR):
        return None  # the other numbers may be remarks
    try:
        return [float(NUMBER_WORDS.index(w) if w in NUMBER_WORDS else w) for w in words] or None
    except ValueError:
        return None


def _rate(text: str) -> list[float] | None:
    """It may be a percentage, with or without its sign, or a fraction such as 8/100."""
    number = r"\s*(-?\d*[.,]?\d+(?:e-?\d+)?)\s*"
    found = re.fullmatch(rf"{number}(?:(%|per ?cent)\s*|/{number})?", text)
    if not found:
        return None
    hits, runs = (float(part.replace(",", ".")) for part in (found[1], found[3] or "0"))
    return [hits / (runs or (100 if found[2] or hits > 1 else 1))]


def _as_text(value: Any) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | set | frozenset | range):
        return "; ".join(map(_as_text, value))
    if isinstance(value, Number) and not isinstance(value, bool | complex):
        return f"{_numbers(value):.12g}"
    return str(getattr(value, "__name__", value))


def _numbers(value: Any) -> np.ndarray:
    """`value` as an array of floats, or NaN if it is not made of numbers."""
    try:
        return np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return np.array(np.nan)


def _agrees(got: Any, expected: Any) -> bool:
    if isinstance(expected, tuple):
        same_length = isinstance(got, tuple | list) and len(got) == len(expected)
        return same_length and all(map(_agrees, got, expected))
    values = _numbers(got)
    if isinstance(got, str) or values.shape != np.shape(expected):
        return False
    return bool(np.all(np.abs(values - expected) < 1e-4))


def _show(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_show, value))})"
    if isinstance(value, np.ndarray):
        text = f"np.array({value.tolist()})"
    else:
        text = repr(value.item() if isinstance(value, np.generic) else value)
    return re.sub(r"(\.\d{6})\d+", r"\1", text)[:300]


def _mismatch(call: str, expected: str, got: str) -> NotYet:
    return NotYet(f"not yet.\n  input:    {call}\n  expected: {expected}\n  got:      {got}")
