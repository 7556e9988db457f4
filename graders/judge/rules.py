"""What a hidden test file uses to say which question a test belongs to, and how it counts."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, example, given, settings
from hypothesis import strategies as st

from kgrade.errors import GraderFault
from kgrade.results.record import RuleKind, Scatter

Test = Callable[..., None]
StandIns = Mapping[str, Callable[..., Any]]
DRAWN_CASES = 12  # for each test, on top of its explicit examples
_NEVER_DRAWN = st.just(None)  # `@given` insists on a strategy

# Every option is set, because hypothesis loads other defaults when it finds itself in CI.
SETTINGS = settings(
    max_examples=DRAWN_CASES,
    phases=[Phase.explicit, Phase.generate],
    derandomize=False,
    database=None,
    deadline=None,
    verbosity=Verbosity.quiet,
    report_multiple_bugs=False,
    print_blob=False,
    suppress_health_check=list(HealthCheck),
    backend="hypothesis",
)


@dataclass(frozen=True, eq=False)
class Rule:
    test: Test  # as pytest sees it
    kind: RuleKind
    body: Test  # takes the student, and then a case if the test has cases
    examples: list[Any]
    strategy: st.SearchStrategy[Any] | None
    large: bool = False
    part: int = 0

    @property
    def text(self) -> str:
        return " ".join((inspect.getdoc(self.test) or "").split())

    @property
    def has_cases(self) -> bool:
        return self.body is not self.test


@dataclass(eq=False)
class Question:
    """The tests of one question. Its methods are the decorators that add them, most basic first.

    `helpers` are the stand-ins for the graded functions that an answer may call. `picture` is given
    a counterexample's arguments.
    """

    id: str
    helpers: StandIns = field(default_factory=dict)
    picture: Callable[..., Scatter | None] | None = None
    rules: list[Rule] = field(default_factory=list)

    def form(self, test: Test) -> Test:
        """Shape and type. It earns nothing, and breaking it counts as breaking the main rule."""
        return self._add(test, "form")

    def main(self, test: Test) -> Test:
        """A piece of the main rule. It earns credit alone, so no constant answer may pass it."""
        return self._add(test, "main")

    def large(self, test: Test) -> Test:
        """The main rule on inputs so large that a slow but right answer could run out of time."""
        return self._add(test, "main", large=True)

    def side(self, test: Test) -> Test:
        return self._add(test, "side")

    def reading(self, number: int) -> Callable[[Test], Test]:
        """One of the lesson's readings. Each is right or wrong on its own."""
        return lambda test: self._add(test, "main", part=number)

    def _add(self, test: Any, kind: RuleKind, large: bool = False, part: int = 0) -> Test:
        body, cases, strategy = test, [], None
        if hasattr(test, "hypothesis"):
            # Hypothesis is pinned, and has no public way to read back its own decorators.
            body = test.hypothesis.inner_test
            (strategy,) = test.hypothesis._given_kwargs.values()
            for explicit in getattr(test, "hypothesis_explicit_examples", []):
                cases += [*explicit.args, *explicit.kwargs.values()]
            if strategy is _NEVER_DRAWN:
                strategy = None
            phases = [Phase.explicit] if strategy is None else SETTINGS.phases
            test = settings(SETTINGS, phases=phases)(test)
        self.rules.append(Rule(test, kind, body, cases, strategy, large, part))
        return self.rules[-1].test


def examples(cases: Iterable[Any]) -> Callable[[Test], Test]:
    """Hypothesis's `@example` for each case, so that these are tried under every seed."""

    def add(test: Test) -> Test:
        for case in cases:
            test = example(case)(test)
        return test

    return add


def each(cases: Iterable[Any]) -> Callable[[Test], Test]:
    """In place of `@given`: try exactly these cases."""
    return lambda test: examples(cases)(given(_NEVER_DRAWN)(test))


EVERY_FUNCTION = Question("every function")


@cache
def discover() -> dict[str, Question]:
    """Every question in the hidden test files, by id."""
    if not __debug__:
        raise GraderFault("Python is running with -O, which skips the hidden tests' assertions.")
    package = import_module("kgrade.hidden")
    found: dict[str, Question] = {}
    for module in pkgutil.iter_modules(package.__path__):
        if module.name.startswith("test_"):
            names = vars(import_module(f"{package.__name__}.{module.name}"))
            found |= {each.id: each for each in names.values() if isinstance(each, Question)}
    del found[EVERY_FUNCTION.id]
    return found
