"""`results.json`, in Gradescope's format."""

from textwrap import indent
from typing import Any

from kgrade.reports.wording import (
    OUR_FAULT,
    VERDICTS,
    describe_change,
    describe_problem,
    number,
    remark,
    shortened,
    visible,
)
from kgrade.results.record import QuestionResult, Result, RuleResult
from kgrade.results.roster import Marks
from kgrade.settings import Settings

MAX_OUTPUT = 20_000  # characters in one test
MAX_PARAGRAPH = 4_000  # so that one long error cannot crowd out the rest
OUTCOMES = {"held": "holds", "broken": "BROKEN", "not_run": "not tried"}

Json = dict[str, Any]


def gradescope_results(result: Result, marks: Marks, settings: Settings) -> Json:
    results: Json = {
        "output": _output(_about_upload(result) if marks.total is not None else [OUR_FAULT]),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "after_published" if settings.show_stdout else "hidden",
    }
    if marks.total is None:
        return results | {"tests": _fault_tests(result, marks)}
    later = "after_published" if settings.show_hidden else "hidden"
    if settings.options.show_at_once:
        later = "visible"
    tests = _early_tests(result)
    tests += [_question_test(question, marks, later) for question in result.questions]
    tests.append(_total_test(marks, later))
    if marks.flags:
        tests.append(_test("For the staff", marks.flags, "hidden", status="failed"))
    return results | {"score": marks.total, "tests": tests}


def _output(paragraphs: list[str]) -> str:
    kept = (visible(shortened(text, MAX_PARAGRAPH)) for text in paragraphs if text)
    return shortened("\n\n".join(kept), MAX_OUTPUT)


def _test(name: str, paragraphs: list[str], visibility: str, **fields: object) -> Json:
    output = _output(paragraphs)
    return dict(name=name, **fields, visibility=visibility, output=output, output_format="text")


def _status(passed: bool) -> str:
    return "passed" if passed else "failed"


def _about_upload(result: Result) -> list[str]:
    return [result.file and f"The graded file is {result.file}.", *result.notes]


def _early_tests(result: Result) -> list[Json]:
    """What a student sees at once. It must not depend on any hidden test, or on a flag."""
    if result.status == "unreadable":
        return [_test("Your upload", _about_upload(result), "visible", status="failed")]
    tests = []
    if result.problems:
        problems = [describe_problem(problem) for problem in result.problems]
        tests.append(_test("Errors and blanks", problems, "visible", status="failed"))
    if checks := result.public_checks:
        passed = [name for name, check in checks.items() if check.passed]
        paragraphs = [
            f"{len(passed)} of {len(checks)} pass. These are the checks in your notebook. They "
            "carry no points: hidden tests decide the marks.",
            f"Passed: {', '.join(passed)}" if passed else "",
            *(
                check.text if check.text.startswith(name) else f"{name}: {check.text}"
                for name, check in checks.items()
                if not check.passed or "\n" in check.text  # a further line is a warning
            ),
        ]
        status = _status(len(passed) == len(checks))
        tests.append(_test("Public checks", paragraphs, "visible", status=status))
    return tests


def _question_test(question: QuestionResult, marks: Marks, visibility: str) -> Json:
    tried = any(rule.outcome != "not_run" for rule in question.rules)
    paragraphs = [
        f"{question.title}: {VERDICTS[question.verdict]}.",
        *(f"Set by the staff. {c}" for c in _changes(marks, only=question.id)),
        remark(question),
        *(f"Likely mistake: {mistake.title}\n{mistake.advice}" for mistake in question.mistakes),
        "\n".join(map(_rule_line, question.rules)) if tried else "",
        *(_broken_rule(rule) for rule in question.rules if rule.outcome == "broken"),
    ]
    score = marks.points[question.id]
    return _test(
        question.id, paragraphs, visibility, score=score or 0, max_score=question.max_points
    )


def _rule_line(rule: RuleResult) -> str:
    why = rule.reason if rule.outcome == "not_run" else ""
    return f"[{OUTCOMES[rule.outcome]}] {rule.text} {why}".rstrip()


def _broken_rule(rule: RuleResult) -> str:
    lines = [f"Broken: {rule.text}", rule.reason, f"At {rule.place}." if rule.place else ""]
    if example := rule.counterexample:
        parts = {"Try this": example.code, "Expected": example.expected, "Got": example.got}
        if len(example.code) > MAX_PARAGRAPH // 2:  # cut short, it could not be pasted
            parts["Try this"] = f"(a large input, left out here)\n{example.code.splitlines()[-1]}"
        lines += [f"{label}:\n{indent(text, '    ')}" for label, text in parts.items() if text]
    return "\n".join(filter(None, lines))


def _changes(marks: Marks, only: str = "") -> list[str]:
    changes = (change for change in marks.changes if only in ("", change.question))
    return [f"{describe_change(change)}. {change.reason}".strip() for change in changes]


def _total_test(marks: Marks, visibility: str) -> Json:
    paragraphs = [f"{number(marks.total)} of {number(marks.possible)}.", *_changes(marks)]
    return _test("Total and adjustments", paragraphs, visibility, status="passed")


def _fault_tests(result: Result, marks: Marks) -> list[Json]:
    """Gradescope demands a score for the whole or for each test, so each is worth 0 of 0.

    The file then states no total, and the hidden test keeps Gradescope from showing the sum.
    """
    tests = [
        _test("Not graded: a fault in the grader", [OUR_FAULT], "visible", status="failed"),
        *_early_tests(result),
        _test("For the staff", marks.flags, "hidden", status="failed"),
    ]
    return [test | {"score": 0, "max_score": 0} for test in tests]
