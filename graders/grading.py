"""One upload in, one result out. Every door leads here: the laptop, the cluster and Gradescope."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from kgrade.errors import GraderFault, UserError
from kgrade.intake.files import Upload
from kgrade.intake.submission import Submission, read_submission
from kgrade.judge.questions import judge_notebook
from kgrade.lesson.source import Lesson, load_lesson
from kgrade.results.record import QuestionResult, Result, Status
from kgrade.results.ungraded import fault, unreadable
from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.inside.messages import DENIED, Problem, PublicCheck
from kgrade.sandbox.notebook import Notebook
from kgrade.sandbox.probe import require_confinement
from kgrade.settings import Settings


def grade_upload(
    upload: Upload, settings: Settings, confinement: Confinement, shortcuts: bool = True
) -> Result:
    """Whatever goes wrong on our side comes back as the status `grader_fault`."""
    lesson = load_lesson(settings.options)
    try:
        submission = read_submission(upload, lesson)
        if submission.program is None:
            return unreadable(submission.notes, submission.flags, lesson)
        with _running(submission, settings, confinement) as notebook:
            return _grade(notebook, submission, lesson, settings)
    except Exception as error:
        ours = isinstance(error, GraderFault | UserError)
        return fault(str(error) if ours else f"{type(error).__name__}: {error}", lesson)


@contextmanager
def open_upload(upload: Upload, settings: Settings, confinement: Confinement) -> Iterator[Notebook]:
    """The upload's notebook in the sandbox, for running tests on it by hand."""
    submission = read_submission(upload, load_lesson(settings.options))
    with _running(submission, settings, confinement) as notebook:
        yield notebook


def _running(
    submission: Submission, settings: Settings, confinement: Confinement
) -> closing[Notebook]:
    if submission.program is None:
        raise UserError(submission.notes[0])
    require_confinement(confinement, settings.options.limits.memory_mb)
    names = _graded_names(load_lesson(settings.options))
    return closing(Notebook(submission.program, names, settings, confinement))


def _grade(
    notebook: Notebook, submission: Submission, lesson: Lesson, settings: Settings
) -> Result:
    # All that students see before publication is gathered before any hidden input is sent, so
    # that their code cannot show it to them.
    notebook.run()
    problems = _problems(notebook, lesson)
    public_checks = _public_checks(notebook, lesson)
    questions = judge_notebook(notebook, lesson, settings.options.seed)

    flags = [*submission.flags, *(f"{each.id}: {each.doubt}" for each in questions if each.doubt)]
    if notebook.gave_up:
        flags.append(f"The notebook could not be run to its end. {notebook.gave_up.message}")
    else:
        flags += _lost_to_the_sandbox(notebook, lesson, questions)
    status: Status = "review" if flags else "graded"
    if any(question.verdict == "fault" for question in questions):
        status = "grader_fault"
    return Result(
        status,
        submission.file,
        submission.notes,
        flags,
        problems,
        public_checks,
        questions,
        submission.explanations,
    )


def _graded_names(lesson: Lesson) -> list[str]:
    return [name for question in lesson.questions for name in question.names]


def _problems(notebook: Notebook, lesson: Lesson) -> list[Problem]:
    """The cells' errors, and the blanks left in the answers, in the notebook's order."""
    problems = {problem.place: problem for problem in notebook.problems}
    for name in _graded_names(lesson):
        if blank := notebook.describe(name).blank:
            problems[blank] = Problem("blank", f"A blank is not filled in, in {name}.", blank)
    placed = sorted(filter(None, problems), key=lambda place: (place.file, place.cell, place.line))
    return [*filter(None, [notebook.gave_up]), *(problems[place] for place in placed)]


def _public_checks(notebook: Notebook, lesson: Lesson) -> dict[str, PublicCheck]:
    exercises = {f"reading_{each.number}": each.variables for each in lesson.readings}
    exercises |= {each.id: each.names for each in lesson.questions if each.id in each.names}
    checks = {}
    for exercise, names in exercises.items():
        notebook.begin(names)
        checks[exercise] = notebook.public_check(exercise)
    return dict(sorted(checks.items(), key=lambda item: item[0].startswith("reading_")))


def _lost_to_the_sandbox(
    notebook: Notebook, lesson: Lesson, questions: list[QuestionResult]
) -> Iterator[str]:
    """Flags each answer that lost marks here but may work in Jupyter."""
    for asked, question in zip(lesson.questions, questions, strict=True):
        if question.verdict == "right":
            continue
        causes = filter(None, (notebook.describe(name).cause for name in asked.names))
        reasons = [question.note, *(rule.reason for rule in question.rules)]
        reasons += [rule.counterexample.got for rule in question.rules if rule.counterexample]
        if overrun := next((cause for cause in causes if cause.fatal), None):
            yield f"{question.id} needs {overrun.place}. {overrun.message}"
        elif any(DENIED in reason for reason in reasons):
            yield f"{question.id} tried something that the sandbox denies. See its feedback."
        elif question.id in notebook.used_plots:
            yield f"{question.id} computes with values from a plot, and the sandbox draws none."
