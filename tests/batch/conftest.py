import pytest
from grading_runs import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
