"""Judges a program quickly, then gives each lost answer the real thing. The better mark stands."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from kgrade.errors import GraderFault
from kgrade.judge.questions import judge_notebook
from kgrade.lesson.source import Lesson
from kgrade.results.record import QuestionResult
from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.inside.messages import Problem, Program, PublicCheck, Way
from kgrade.sandbox.notebook import QUICK, Clock, Notebook
from kgrade.settings import Settings

NOT_TRIED_AGAIN = "It lost marks on a quick run, and could not be tried again as Jupyter runs it."


@dataclass
class Outcome:
    # All that students see before publication is gathered before any hidden input is sent, so
    # that their code cannot show it to them.
    problems: list[Problem] = field(default_factory=list)
    public_checks: dict[str, PublicCheck] = field(default_factory=dict)
    questions: list[QuestionResult] = field(default_factory=list)
    gave_up: Problem | None = None  # why the notebook as a whole could not be run
    unexplained: set[str] = field(default_factory=set)  # names left unset, though nothing failed


class Attempts:
    """All the runs for one upload, which share its time."""

    def __init__(
        self, lesson: Lesson, settings: Settings, confinement: Confinement, shortcuts: bool = True
    ) -> None:
        self._lesson, self._settings, self._confinement = lesson, settings, confinement
        self._shortcuts = shortcuts
        self._clock = Clock.start(settings.options.limits)
        self._names = [name for question in lesson.questions for name in question.names]

    def notebook(self, program: Program, way: Way = QUICK) -> Notebook:
        return Notebook(program, self._names, self._settings, self._confinement, way, self._clock)

    def judge(self, program: Program) -> Outcome:
        with closing(self.notebook(program)) as notebook:
            notebook.run()
            outcome = Outcome(self._problems(notebook), self._public_checks(notebook))
            # Settled now, so that what students see at once cannot depend on a hidden test.
            checks_in_doubt = notebook.took_liberties or not self._shortcuts
            outcome.questions = judge_notebook(notebook, self._lesson, self._settings.options.seed)
            outcome.gave_up = notebook.gave_up
            outcome.unexplained = {n for n in notebook.missing if not notebook.describe(n).cause}
        if not outcome.gave_up:
            self._with_the_real_thing(program, outcome, notebook, checks_in_doubt)
        return outcome

    def _with_the_real_thing(
        self, program: Program, outcome: Outcome, quick: Notebook, checks_in_doubt: bool
    ) -> None:
        """First as Jupyter would run it; then, if that ends a cell early, with the rest of it."""
        siblings = [cell for cells in program.siblings.values() for cell in cells]
        code = "".join(cell.source for cell in (*program.cells, *siblings))
        names = set(self._names)
        if self._shortcuts:
            names = names if quick.took_liberties else quick.raised | quick.missing
            names = {name for name in names if name in code}
        exercises = [each for each in self._lesson.exercises if names.intersection(each.names)]
        checks = [each.id for each in self._lesson.exercises if checks_in_doubt]
        checks = [name for name in checks if name in code or not self._shortcuts]
        for go_on in (False, True):
            lost = {q.id for q in outcome.questions if q.verdict not in ("right", "fault")}
            lost &= {each.question for each in exercises}
            checks = [name for name in checks if not outcome.public_checks[name].passed]
            if not (lost or checks):
                return
            way = Way(quick=False, go_on=go_on, demonstrations=not self._shortcuts)
            with closing(self.notebook(program, way)) as notebook:
                if not self._try_again(notebook, outcome, checks, lost):
                    outcome.questions = [_not_tried(each, lost) for each in outcome.questions]
                    return
            if not notebook.took_liberties:
                return

    def _try_again(
        self, notebook: Notebook, outcome: Outcome, checks: Sequence[str], lost: set[str]
    ) -> bool:
        """False if it could not be done within the limits."""
        try:
            if not notebook.run():
                return False
            again = self._public_checks(notebook, checks) if checks else {}
        except GraderFault:
            if self._clock.has_run_out:
                return False
            raise
        if passed := {name: check for name, check in again.items() if check.passed}:
            outcome.public_checks |= passed
            outcome.problems = self._problems(notebook)
        settled = [result for result in outcome.questions if result.id not in lost]
        results = judge_notebook(notebook, self._lesson, self._settings.options.seed, settled)
        in_time = not self._clock.has_run_out
        outcome.questions = [
            # Where this run met a fault of ours, nobody knows the mark until it succeeds.
            new if new.verdict == "fault" and in_time else _better(old, new)
            for old, new in zip(outcome.questions, results, strict=True)
        ]
        return in_time and not notebook.gave_up

    def _problems(self, notebook: Notebook) -> list[Problem]:
        """The cells' errors, and the blanks left in the answers, in the notebook's order."""
        problems = {problem.place: problem for problem in notebook.problems}
        for name in self._names:
            if blank := notebook.describe(name).blank:
                problems[blank] = Problem("blank", f"A blank is not filled in, in {name}.", blank)
        placed = sorted(filter(None, problems), key=lambda at: (at.file, at.cell, at.line))
        return [*filter(None, [notebook.gave_up]), *(problems[place] for place in placed)]

    def _public_checks(
        self, notebook: Notebook, only: Sequence[str] = ()
    ) -> dict[str, PublicCheck]:
        checks = {}
        readings_first = sorted(self._lesson.exercises, key=lambda each: each.is_function)
        for exercise in readings_first:  # as a function that fails restarts the notebook
            if not only or exercise.id in only:
                notebook.begin(exercise.names)
                checks[exercise.id] = notebook.public_check(exercise.id)
        return {each.id: checks[each.id] for each in self._lesson.exercises if each.id in checks}


def _better(old: QuestionResult, new: QuestionResult) -> QuestionResult:
    best, other = (new, old) if new.points > old.points else (old, new)
    return best if best.verdict == "right" else replace(best, doubt=best.doubt or other.doubt)


def _not_tried(result: QuestionResult, lost: set[str]) -> QuestionResult:
    in_doubt = result.id in lost and result.verdict != "right"
    return replace(result, doubt=result.doubt or NOT_TRIED_AGAIN) if in_doubt else result
