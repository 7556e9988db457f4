"""One upload in, one result out. Called by the command line, the cluster and the Gradescope zip."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace

from kgrade.attempts import Attempts, Outcome
from kgrade.errors import GraderFault, UserError
from kgrade.intake.files import Upload
from kgrade.intake.submission import Submission, read_submission
from kgrade.intake.uploads import shown
from kgrade.lesson.source import Lesson, load_lesson
from kgrade.results.record import QuestionResult, Result, Status
from kgrade.results.ungraded import fault, unreadable
from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.notebook import Notebook
from kgrade.sandbox.probe import require_confinement
from kgrade.settings import Settings


def grade_upload(
    upload: Upload, settings: Settings, confinement: Confinement, shortcuts: bool = True
) -> Result:
    """Whatever goes wrong on our side comes back as the status `grader_fault`.

    Without `shortcuts`, every answer that loses marks is tried again with every cell run.
    """
    lesson = load_lesson(settings.options)
    try:
        submission = read_submission(upload, lesson)
        if submission.program is None:
            return unreadable(submission.notes, submission.flags, lesson)
        require_confinement(confinement, settings.options.limits.memory_mb)
        attempts = Attempts(lesson, settings, confinement, shortcuts)
        outcome = attempts.judge(submission.program)
        return _result(submission, outcome, lesson, list(_rivals(submission, outcome, attempts)))
    except Exception as error:
        ours = isinstance(error, GraderFault | UserError)
        return fault(str(error) if ours else f"{type(error).__name__}: {error}", lesson)


def open_upload(upload: Upload, settings: Settings, confinement: Confinement) -> closing[Notebook]:
    """The upload's notebook in the sandbox, for running tests on it by hand."""
    lesson = load_lesson(settings.options)
    submission = read_submission(upload, lesson)
    if submission.program is None:
        raise UserError(submission.notes[0])
    require_confinement(confinement, settings.options.limits.memory_mb)
    return closing(Attempts(lesson, settings, confinement).notebook(submission.program))


def _result(submission: Submission, outcome: Outcome, lesson: Lesson, rivals: list[str]) -> Result:
    questions = [
        replace(each, doubt=each.doubt or _against_the_text(each, submission, outcome, lesson))
        for each in outcome.questions
    ]
    flags = [*submission.flags, *rivals, *_another_assignment(submission, questions)]
    flags += [f"{each.id}: {each.doubt}" for each in questions if each.doubt]
    if outcome.gave_up:
        flags.append(f"The notebook could not be run to its end. {outcome.gave_up.message}")
    status: Status = "review" if flags else "graded"
    if any(question.verdict == "fault" for question in questions):
        status = "grader_fault"
    return Result(
        status,
        submission.file,
        submission.notes,
        flags,
        outcome.problems,
        outcome.public_checks,
        questions,
        submission.explanations,
        submission.imports,
    )


def _against_the_text(
    result: QuestionResult, submission: Submission, outcome: Outcome, lesson: Lesson
) -> str:
    """A doubt, if the file itself says that a lost answer is there, or that it worked."""
    if result.verdict == "right" or outcome.gave_up:
        return ""
    for exercise in lesson.exercises:
        if exercise.question != result.id:
            continue
        check = outcome.public_checks[exercise.id]
        if exercise.id in submission.passed_checks and not check.passed:
            told = " ".join(check.text.split())
            return f"The saved output shows its public check passing, but here it says: {told}"
        if unset := submission.answered & outcome.unexplained & set(exercise.names):
            return (
                f"The file seems to define {min(unset)}, but running it does not. It may be in a "
                "form that Jupyter does not run, such as a marimo notebook."
            )
    return ""


def _another_assignment(submission: Submission, questions: Sequence[QuestionResult]) -> list[str]:
    enough = 2 if any(question.verdict == "right" for question in questions) else 1
    if submission.signs_of_other_work < enough:
        return []
    return [
        f"{shown(submission.file)} may be another assignment: it was not begun from this problem "
        "set's notebook, answers little of it, and holds other work."
    ]


def _rivals(submission: Submission, outcome: Outcome, attempts: Attempts) -> Iterator[str]:
    """A flag for each other file in the upload that would earn more."""
    earned = sum(question.points for question in outcome.questions)
    if all(question.verdict == "right" for question in outcome.questions):
        return
    for name, program in submission.rivals.items():
        questions = attempts.judge(program).questions
        if fault := next((each for each in questions if each.verdict == "fault"), None):
            raise GraderFault(fault.doubt)
        if (theirs := sum(question.points for question in questions)) > earned:
            yield (
                f"{shown(submission.file)} was graded and earns {earned:g}, but {shown(name)} "
                f"would earn {theirs:g}. Check which is the work."
            )
