"""The mark for the readings: an equal share for each one that is right."""

from collections.abc import Sequence

from msgspec.structs import replace

from kgrade.judge.doubts import may_work_elsewhere
from kgrade.judge.failures import Unclear
from kgrade.judge.rules import Question, Rule, StandIns
from kgrade.judge.student import Student
from kgrade.judge.trials import Failure, try_rule
from kgrade.lesson.source import Lesson
from kgrade.results.record import RuleResult, Verdict
from kgrade.sandbox.notebook import Notebook


class Readings:
    """Judged before the functions, whose failures restart the notebook and its slow cells."""

    def __init__(self, question: Question, lesson: Lesson, notebook: Notebook, seed: int) -> None:
        readings = lesson.readings
        helpers = [each.id for each in lesson.questions if each.id in question.helpers]
        self._notebook, self._seed = notebook, seed
        by_number = {rule.part: rule for rule in question.rules}
        self._readings = {by_number[reading.number]: reading for reading in readings}
        # Asking for every name at once lets one run of the notebook serve all the readings.
        names = [*helpers, *(name for each in readings for name in each.variables)]
        self._failures = {rule: self._attempt(rule, names, {}) for rule in self._readings}
        self.used_stand_ins = False

    def _attempt(self, rule: Rule, names: Sequence[str], stand_ins: StandIns) -> Failure | None:
        self._notebook.begin(names, stand_ins)
        return next(iter(try_rule(rule, Student(self._notebook, self._seed)).failures), None)

    def retry(self, stand_ins: StandIns) -> None:
        """Give a second chance to each reading that may have been computed by a faulty function."""
        for rule, reading in self._readings.items():
            if not (stand_ins and self._failures[rule]):
                continue
            definitions = [self._notebook.describe(name) for name in reading.variables]
            if any(each.blank or not each.listing for each in definitions):
                continue
            if self._attempt(rule, reading.variables, stand_ins) is None:
                self._failures[rule], self.used_stand_ins = None, True

    @property
    def share(self) -> float:
        return list(self._failures.values()).count(None) / len(self._failures)

    @property
    def verdict(self) -> Verdict:
        if self.share == 1:
            return "right"
        kinds = {each and each.problem and each.problem.kind for each in self._failures.values()}
        if kinds == {"missing"}:
            return "missing"
        return "blank" if kinds <= {"missing", "blank"} else "wrong"

    @property
    def doubt(self) -> str:
        doubts = []
        for rule, reading in self._readings.items():
            if failure := self._failures[rule]:
                problems = (self._notebook.describe(name).doubt for name in reading.variables)
                unclear = failure.error.reason if isinstance(failure.error, Unclear) else ""
                if doubt := may_work_elsewhere(problems) or unclear:
                    doubts.append(f"Reading {reading.number}: {doubt}")
        return " ".join(doubts)

    def explain(self) -> list[RuleResult]:
        return [self._explain(rule) for rule in self._readings]

    def _explain(self, rule: Rule) -> RuleResult:
        reading, failure = self._readings[rule], self._failures[rule]
        held = RuleResult(f"Reading {reading.number}. {rule.text}", rule.kind, "held")
        if failure is None:
            return held
        definitions = [self._notebook.describe(name) for name in reading.variables]
        reason = failure.error.reason
        place = next((each.blank for each in definitions if each.blank), None)
        cause = next((each.cause for each in definitions if each.cause), None)
        if failure.problem and cause and not place:
            reason, place = f"{reason} {cause.message}", cause.place
        return replace(held, outcome="broken", reason=reason, place=place)
