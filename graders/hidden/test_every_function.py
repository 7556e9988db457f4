"""The rule that holds for all functions. It looks back over the calls made by the other tests."""

from kgrade.judge.rules import EVERY_FUNCTION
from kgrade.judge.student import Student


@EVERY_FUNCTION.side
def test_arguments_are_unchanged(student: Student) -> None:
    """The function leaves its arguments unchanged."""
    student.assert_arguments_unchanged()
