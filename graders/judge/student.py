"""The `student` that a hidden test is given: `student.f(x)` calls `f` in the sandbox."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol

from kgrade.judge.chance import Experiment, Tally, check_chances
from kgrade.judge.failures import Broken, NoResult, show
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Problem, Reply
from kgrade.sandbox.notebook import Notebook


class Answers(Protocol):
    """A notebook in the sandbox, or whatever takes its place."""

    def call(self, calls: Sequence[Call], long: bool = False) -> list[Reply]: ...


class Student:
    """Each distinct call is made once, and its reply is kept for the other rules and diagnosis."""

    def __init__(self, answers: Answers, seed: int) -> None:
        self._answers, self.seed = answers, seed
        self.replies: dict[Call, Reply] = {}
        self.patient = False  # whether one call may take all the time that is left
        self.last_call: Call | None = None
        self.last_experiment: Experiment | None = None

    def __getattr__(self, name: str) -> "Function":
        if name.startswith("_"):
            raise AttributeError(name)
        return Function(self, name)

    @property
    def notebook(self) -> Notebook:
        assert isinstance(self._answers, Notebook)
        return self._answers

    def fetch(self, calls: Sequence[Call]) -> None:
        """Make the calls in bulk, up to the first that is fatal."""
        new = [call for call in dict.fromkeys(calls) if call not in self.replies]
        if new:
            self.replies.update(zip(new, self._answers.call(new, self.patient), strict=False))

    def result(self, call: Call) -> Any:
        self.last_call = call
        if call not in self.replies:
            self.fetch([call])
        return _value(self.replies[call], call.name)

    def repeats_itself(self, call: Call) -> bool:
        """Whether a call that has been made gives the same value when it is made again."""
        (again,) = self._answers.call([call], self.patient)
        return wire.pack(again.value) == wire.pack(self.replies[call].value)

    def read(self, variable: str) -> Any:
        return _value(self.notebook.read(variable), variable)

    def assert_arguments_unchanged(self) -> None:
        """Looks back over every call so far, and reports the smallest that changed an argument."""
        changed = [
            call
            for call, reply in self.replies.items()
            if not reply.problem and reply.arguments != call.arguments
        ]
        if not changed:
            return
        call = self.last_call = min(changed, key=lambda call: len(call.arguments))
        before = wire.unpack(call.arguments)
        after = _decoded(self.replies[call].arguments, len(before))
        position = next(
            (i for i, old in enumerate(before) if wire.pack(old) != wire.pack(after[i])), 0
        )
        raise Broken(
            "An argument holds other values after the call than before it.",
            show(before[position]),
            show(after[position]),
            mistake="changes_arguments",
            last_line=f"{{call}}\n{{names[{position}]}}",
        )


class Function:
    def __init__(self, student: Student, name: str) -> None:
        self.student, self.name = student, name

    def __call__(self, *arguments: Any) -> Any:
        return self.student.result(Call(self.name, wire.pack(arguments)))

    def draws(self, *arguments: Any, count: int, batch: int = 0, ambient: int = 0) -> Any:
        """The results of `count` calls that share one generator, passed after `arguments`.

        Each `batch` has a generator of its own. `ambient` seeds all other sources of randomness.
        """
        rng = wire.Rng(100 * self.student.seed + batch, ambient)
        return self.student.result(Call(self.name, wire.pack([*arguments, rng]), count))

    def assert_chances(self, *arguments: Any, draws: int, tally: Tally) -> None:
        """Fail if the outcomes that `tally` counts do not come up as often as it says they should.

        `draws` is the size of the first sample. More are taken if that one looks suspicious.
        """
        experiment = self.student.last_experiment = Experiment(arguments, draws, tally)
        check_chances(experiment, self.draws)


def remembered(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, worked out once for each input: expected values are the same for everyone."""

    @lru_cache(maxsize=2048)
    def from_bytes(arguments: bytes) -> Any:
        return function(*wire.unpack(arguments))

    return lambda *arguments: from_bytes(wire.pack(arguments))


def _value(reply: Reply, name: str) -> Any:
    if reply.problem:
        raise NoResult(reply.problem)
    if isinstance(reply.value, wire.Opaque) and reply.value.description == "...":
        raise NoResult(Problem("blank", f"A blank is not filled in, in {name}."))
    return reply.value


def _decoded(arguments: bytes, count: int) -> list[Any]:
    """The sandbox wrote these bytes, so they may be anything."""
    try:
        return [wire.plain(wire.unpack(arguments)[i]) for i in range(count)]
    except Exception:
        return [None] * count
