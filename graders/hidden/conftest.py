"""Runs the hidden tests on one notebook: `pytest graders/hidden --notebook x.ipynb`.

The notebook's code runs in the sandbox, as it does when it is graded.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import hypothesis
import pytest

from kgrade.errors import UserError
from kgrade.grading import open_upload
from kgrade.intake.uploads import read_upload, sources_at
from kgrade.judge.cases import seed_for, without_local_constants
from kgrade.judge.functions import broken_rule
from kgrade.judge.rules import EVERY_FUNCTION, Question, Rule, Test, discover
from kgrade.judge.student import Student
from kgrade.judge.trials import smallest_failure, try_rule
from kgrade.lesson.source import load_lesson
from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.notebook import Notebook
from kgrade.settings import Settings, load_settings


def _key(test: Test) -> tuple[str, str]:
    """Pytest imports the files again, under their folder's name."""
    return test.__module__.rpartition(".")[2], test.__name__


RULES = {
    _key(rule.test): (question, rule)
    for question in [*discover().values(), EVERY_FUNCTION]
    for rule in question.rules
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--notebook", type=Path, help="the notebook, script or zip to test")
    parser.addoption("--config", type=Path, help="otter_config.json, for its seed and limits")


def pytest_configure(config: pytest.Config) -> None:
    stack = ExitStack()
    stack.enter_context(without_local_constants())
    config.add_cleanup(stack.close)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """The rules for every function look back over the other tests' calls, so they go last."""
    items.sort(key=lambda item: item.path.name == "test_every_function.py")


@pytest.fixture(scope="session")
def session(request: pytest.FixtureRequest) -> Iterator[tuple[Settings, Notebook, Student]]:
    path = request.config.getoption("--notebook")
    if path is None:
        pytest.exit("Say which notebook to test, with --notebook.", pytest.ExitCode.USAGE_ERROR)
    try:
        settings = load_settings(request.config.getoption("--config"))
        upload = read_upload(sources_at(path))
        with open_upload(upload, settings, Confinement()) as notebook:
            yield settings, notebook, Student(notebook, settings.options.seed)
    except (UserError, OSError) as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


@pytest.fixture
def student(request: pytest.FixtureRequest, session: tuple[Settings, Notebook, Student]) -> Student:
    settings, notebook, student = session
    question, rule = RULES[_key(request.function)]
    lesson = load_lesson(settings.options)
    names = {each.id: each.names for each in lesson.questions}
    if question is EVERY_FUNCTION:
        if not student.replies:
            pytest.skip("no function was called")
    elif question.id not in names or rule.part not in [0, *(r.number for r in lesson.readings)]:
        pytest.skip("switched off")
    notebook.begin([name for each in names.values() for name in each])
    if rule.has_cases:
        hypothesis.seed(seed_for(rule, student.seed))(request.function)
    return student


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, Any, Any]:
    """Replaces a failure's traceback with the counterexample that the student would be shown."""
    try:
        return (yield)
    except AssertionError:
        student = pyfuncitem.funcargs["student"]
        assert isinstance(student, Student)
        report = _report(*RULES[_key(pyfuncitem.function)], student)
        if not report:
            raise
    pytest.fail(report, pytrace=False)


def _report(question: Question, rule: Rule, student: Student) -> str:
    trial = try_rule(rule, student)
    if trial.held:
        return ""
    result = broken_rule(question, rule, smallest_failure(trial, student))
    lines = [result.text, result.reason + (f" ({result.place})" if result.place else "")]
    if example := result.counterexample:
        lines += ["", example.code, "", f"expected: {example.expected}", f"got:      {example.got}"]
    # A student's error message may hold terminal escapes.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in "\n".join(lines))
