import shutil

import pytest
from grading_runs import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("first_run"))
    course.hand_in(ada="", bo="lloyd", cy="readings")
    course.grade()
    return course


@pytest.fixture
def graded(course, first_run):
    for name in ("class", "out"):
        shutil.copytree(first_run.root / name, course.root / name)
    return course
