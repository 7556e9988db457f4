"""What results.json shows, and when."""

import json

import pytest
from made_up_results import hostile, made_up
from msgspec.structs import replace

from kgrade.lesson.source import load_lesson
from kgrade.reports.gradescope import gradescope_results
from kgrade.results.adjustments import Adjustment
from kgrade.results.marks import final_marks
from kgrade.results.roster import Student
from kgrade.results.ungraded import fault, unreadable
from kgrade.settings import Settings

DEFAULTS = Settings()
IDS = [question.id for question in load_lesson().questions]


def results(result, settings=DEFAULTS, adjustments=()):
    marks = final_marks(result, Student("ada"), settings, adjustments)
    made = gradescope_results(result, marks, settings)
    assert "score" in made or all("score" in test for test in made["tests"])
    assert {made["output_format"], *(test["output_format"] for test in made["tests"])} == {"text"}
    return json.loads(json.dumps(made, allow_nan=False))


def shown(made, *visibilities):
    """All that a student could read, and where each test stands in the list."""
    tests = [pair for pair in enumerate(made["tests"]) if pair[1]["visibility"] in visibilities]
    return json.dumps([made["output"], tests])


def test_each_question_is_one_scored_test():
    made = results(made_up(["lloyd"]))
    scored = {t["name"]: (t["score"], t["max_score"]) for t in made["tests"] if "score" in t}
    assert list(scored) == IDS
    assert scored["lloyd"] == (2.25, 9)
    assert made["score"] == sum(score for score, _ in scored.values()) == 93.25
    later = shown(made, "after_published")
    assert all(text in later for text in ("far point cost", "np.array([[2.0]])", "4.25", "2.125"))


def test_the_early_view_is_the_same_whatever_the_hidden_tests_found():
    early = shown(results(made_up()), "visible")
    assert all(text in early for text in ("kmeans.ipynb", "cell 4, line 2: ZeroDiv", "Got 3."))
    doubted = made_up(IDS, status="review", flags=["lloyd was nearly out of time"])
    assert shown(results(doubted), "visible") == early
    assert shown(results(doubted, adjustments=[Adjustment("lloyd", 1)]), "visible") == early


@pytest.mark.parametrize(
    ("settings", "visibility"),
    [
        (DEFAULTS, "after_published"),
        (Settings(show_hidden=False), "hidden"),
        (Settings.with_options(show_at_once=True), "visible"),
    ],
)
def test_the_settings_decide_when_marks_show_but_flags_never_do(settings, visibility):
    made = results(made_up(status="review", flags=["a doubt"]), settings)
    assert {test["visibility"] for test in made["tests"] if "score" in test} == {visibility}
    assert "a doubt" in shown(made, "hidden")
    assert "a doubt" not in shown(made, "visible", "after_published")


def test_stdout_is_never_shown_before_publication():
    assert results(made_up())["stdout_visibility"] == "hidden"
    assert results(made_up(), Settings(show_stdout=True))["stdout_visibility"] == "after_published"


def test_adjustments_and_lateness_are_shown_with_their_reasons():
    decided = [Adjustment("lloyd", 8, "Only a typo"), Adjustment("late", 5, "One day")]
    made = results(made_up(["lloyd"]), adjustments=decided)
    assert made["score"] == 94
    later = shown(made, "after_published")
    assert "lloyd: from 2.25 to 8. Only a typo" in later
    assert "Late: from 99 to 94. One day" in later
    waived = results(made_up(), adjustments=[Adjustment("late", 0)])
    assert "Late: no penalty" in shown(waived, "after_published")


def test_a_fault_states_no_total_and_no_lost_points():
    partly = made_up(status="grader_fault", flags=["KeyError in the judge"])
    questions = [replace(partly.questions[0], verdict="fault", points=0), *partly.questions[1:]]
    for result in (fault("KeyError", load_lesson()), replace(partly, questions=questions)):
        made = results(result, Settings.with_options(show_at_once=True))
        assert "score" not in made
        assert {test["max_score"] for test in made["tests"]} == {0}
        assert "The fault is ours" in made["output"]
        assert "KeyError" in shown(made, "hidden") and "KeyError" not in shown(made, "visible")


def test_an_unreadable_upload_is_told_at_once():
    made = results(unreadable(["A PDF arrived. Send the notebook."], ["A PDF"], load_lesson()))
    assert made["score"] == 0
    assert "Send the notebook" in made["output"] and made["tests"][0]["status"] == "failed"


def test_hostile_text_is_inert_and_bounded():
    made = results(hostile("\x1b[2J\u202e\x00" * 20_000))
    text = "".join(part["output"] for part in [made, *made["tests"]])
    assert r"\x1b[2J\u202e\x00" in text
    assert text.replace("\n", "").isprintable()
    assert max(len(test["output"]) for test in made["tests"]) < 25_000
