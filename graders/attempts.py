"""Judges a program quickly, then gives each lost answer the real thing. The better mark stands."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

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
            in_doubt = not notebook.gave_up and (notebook.took_liberties or not self._shortcuts)
            outcome.questions = judge_notebook(notebook, self._lesson, self._settings.options.seed)
            outcome.gave_up = notebook.gave_up
            outcome.unexplained = {n for n in notebook.missing if not notebook.describe(n).cause}
        self._with_the_real_thing(program, outcome, notebook, in_doubt)
        return outcome

    def _with_the_real_thing(
        self, program: Program, outcome: Outcome, quick: Notebook, checks_in_doubt: bool
    ) -> None:
        """First as Jupyter would run it; then, if that ends a cell early, with the rest of it."""
        siblings = [cell for cells in program.siblings.values() for cell in cells]
        code = "".join(cell.source for cell in (*program.cells, *siblings))
        suspects = quick.raised | quick.missing
        if quick.took_liberties or not self._shortcuts:
            suspects = set(self._names)
        # What the code does not so much as name is missing in any run.
        named = [e for e in self._lesson.exercises if any(name in code for name in e.names)]
        checks = [each.id for each in named if checks_in_doubt]
        asked = {each.question for each in named if suspects.intersection(each.names)}
        for go_on in (False, True):
            checks = [name for name in checks if not outcome.public_checks[name].passed]
            lost = {q.id for q in outcome.questions if q.verdict not in ("right", "fault")}
            lost &= set() if outcome.gave_up else asked
            if not (lost or checks):
                return
            way = Way(quick=False, go_on=go_on, demonstrations=not self._shortcuts)
            with closing(self.notebook(program, way)) as notebook:
                self._check_again(notebook, outcome, checks)
                ended_a_cell_early = notebook.took_liberties
                self._judge_again(notebook, outcome, lost)
            if not ended_a_cell_early:
                return

    def _check_again(self, notebook: Notebook, outcome: Outcome, checks: Sequence[str]) -> None:
        if notebook.run() and checks:
            again = self._public_checks(notebook, checks)
            if passed := {name: check for name, check in again.items() if check.passed}:
                outcome.public_checks |= passed
                outcome.problems = self._problems(notebook)

    def _judge_again(self, notebook: Notebook, outcome: Outcome, lost: set[str]) -> None:
        settled = [result for result in outcome.questions if result.id not in lost]
        results = judge_notebook(notebook, self._lesson, self._settings.options.seed, settled)
        if notebook.gave_up:
            results = [replace(r, doubt=NOT_TRIED_AGAIN) if r.id in lost else r for r in results]
        outcome.unexplained &= notebook.missing
        outcome.questions = list(map(_better, outcome.questions, results))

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
    # After a fault, nobody knows the mark until that run succeeds.
    if new.verdict == "fault" or new.points > old.points:
        return new
    return old if old.verdict == "right" else replace(old, doubt=old.doubt or new.doubt)
