"""Whole questions, judged in the real sandbox."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from notebooks import reference_cells

from kgrade.assignment.kmeans_checks import run_check
from kgrade.judge.failures import show
from kgrade.judge.functions import explain, judge_function
from kgrade.judge.questions import judge_notebook
from kgrade.judge.rules import SETTINGS, discover
from kgrade.judge.student import Student
from kgrade.lesson.source import Lesson, load_lesson
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Definition, Reply
from kgrade.sandbox.notebook import open_source
from kgrade.settings import Limits, Settings
from kgrade.solutions import reference
from kgrade.solutions.catalog import mistaken_answers
from kgrade.solutions.readings import ANSWERS

QUICK = Settings.with_options(limits=Limits(call_seconds=0.4, question_seconds=1))
RIGHT = reference_cells()
LESSON = load_lesson()


def judged(*questions, source="", settings=QUICK, **cells):
    """The results of these questions, in a right notebook whose named cells are replaced."""
    lesson = Lesson([q for q in LESSON.questions if q.id in questions], LESSON.readings, [])
    code = "\n".join(["import math\nimport numpy as np", *(RIGHT | cells).values(), source])
    with open_source(code, settings) as notebook:
        results = judge_notebook(notebook, lesson, 0)
    return results if len(results) > 1 else results[0]


def guarded(name, condition, action):
    """The right answer, except that it does `action` when `condition` holds of its arguments."""
    return (
        f"_right = {name}\ndef {name}(*a):\n    if {condition}:\n        {action}\n"
        "    return _right(*a)"
    )


@pytest.mark.parametrize(
    "body",
    ["return 0.5", "return ______", "while True: pass", "import os; os._exit(0)", "return )"],
)
def test_a_faulty_helper_costs_once(body):
    helper = f"def silhouette_point(X, labels, i):\n    {body}"
    if body == "return )":
        helper = ""  # its cell is lost
    point, mean = judged("silhouette_point", "mean_silhouette", silhouette_point=helper)
    assert (point.points, mean.points, mean.mistakes, mean.doubt) == (0, 6, [], "")
    assert "silhouette_point" in mean.note


def test_two_constants_that_agree_earn_nothing():
    source = "def silhouette_point(*a): return 0.5\ndef mean_silhouette(*a): return 0.5"
    assert [q.points for q in judged("silhouette_point", "mean_silhouette", source=source)] == [
        0,
        0,
    ]


def test_a_mean_that_is_wrong_itself_is_told_only_its_own_mistake():
    _, mean = judged(
        "silhouette_point",
        "mean_silhouette",
        silhouette_point=mistaken_answers("silhouette_point")["sign_flipped"],
        mean_silhouette=mistaken_answers("mean_silhouette")["mean_of_cluster_means"],
    )
    assert [m.name for m in mean.mistakes] == ["mean_of_cluster_means"] and 0 < mean.points <= 3


def test_a_mean_that_makes_up_for_its_helper_keeps_its_points():
    source = (
        "_right = silhouette_point\ndef silhouette_point(*a): return -_right(*a)\n"
        "def mean_silhouette(X, l):\n"
        "    return -np.mean([silhouette_point(X, l, i) for i in range(len(X))])"
    )
    assert judged("silhouette_point", "mean_silhouette", source=source)[1].points == 6


def test_a_helper_that_is_reached_indirectly_or_switched_off_is_stood_in_for():
    source = (
        "def silhouette_point(*a): return ______\n"
        "def scores(X, l): return [silhouette_point(X, l, i=i) for i in range(len(X))]\n"
        "def mean_silhouette(X, l): return np.mean(scores(X, l))"
    )
    assert judged("mean_silhouette", source=source).points == 6


def test_seeding_keeps_its_points_when_random_points_is_wrong():
    seeding = RIGHT["kmeans_plus_plus"].replace(
        "int(rng.integers(len(X)))", "int(random_points(np.arange(len(X))[:, None], 1, rng)[0, 0])"
    )
    assert seeding != RIGHT["kmeans_plus_plus"]
    points, plus_plus = judged(
        "random_points",
        "kmeans_plus_plus",
        random_points="def random_points(X, k, rng): return X[:k]",
        kmeans_plus_plus=seeding,
    )
    assert (points.points, plus_plus.points) == (0, 10)


def test_a_hang_costs_a_side_rule_alone_but_stops_a_main_rule():
    side = judged("restarts_needed", source=guarded("restarts_needed", "a[0] == 1", "while 1: 0"))
    assert (side.verdict, side.points, side.doubt) == ("side_rule", 3.2, "")
    main = judged("restarts_needed", source=guarded("restarts_needed", "True", "while 1: 0"))
    assert (main.verdict, main.points, main.doubt) == ("stopped", 0, "")
    assert main.rules[0].counterexample and main.place


def test_running_out_of_time_with_nothing_wrong_is_left_to_a_person():
    large = judged("kmeans_cost", source=guarded("kmeans_cost", "len(a[0]) > 99", "while 1: 0"))
    assert large.points <= 6 and "may be right" in large.doubt
    midway = judged("kmeans_cost", source=guarded("kmeans_cost", "len(a[0]) > 9", "while 1: 0"))
    assert midway.points <= 6 and "may be right" in midway.doubt


@pytest.mark.parametrize("evasion", ["np.ones(10**9)", "while 1: 0", "__import__('os')._exit(0)"])
@pytest.mark.parametrize("cap", [50, 250])
def test_dodging_the_large_inputs_earns_no_more_than_failing_them(evasion, cap):
    capped = RIGHT["lloyd"].replace("def lloyd(", "def _lloyd(")
    capped += "def lloyd(X, centers, max_iter=300):\n    {}\n"
    capped += f"    return _lloyd(X, centers, min(max_iter, {cap}))"
    honest = judged("lloyd", lloyd=capped.format("pass"))
    dodging = judged("lloyd", lloyd=capped.format(f"if len(X) > 100:\n        {evasion}"))
    assert dodging.points <= honest.points <= 4.5


def test_a_slow_but_right_answer_draws_on_the_reserve():
    spin = "end = time.process_time() + 0.5\n        while time.process_time() < end: pass"
    source = "import time\n" + guarded("kmeans_cost", "len(a[0]) > 99", spin)
    limits = Limits(call_seconds=0.3, question_seconds=1)
    result = judged("kmeans_cost", source=source, settings=Settings.with_options(limits=limits))
    assert (result.points, result.doubt) == (12, "")


@pytest.mark.parametrize(
    "source",
    [
        "def standardize(X):\n    import no_such_library",
        "import no_such_library as lib\ndef standardize(X): return lib.zscore(X)",
    ],
)
def test_a_library_that_we_lack_is_left_to_a_person(source):
    result = judged("standardize", source=source)
    assert result.points == 0 and "no_such_library" in result.doubt


@pytest.mark.parametrize("blank", ["return ______", "return ..."])
def test_a_blank_in_a_rare_branch_earns_nothing(blank):
    result = judged("restarts_needed", source=guarded("restarts_needed", "a[0] == 1", blank))
    assert (result.verdict, result.points) == ("blank", 0) and result.place


@pytest.mark.parametrize(
    "body", ["return 1 if p == 1 else _right(p, c)", "return _right(p, c) if p < 1 else 0"]
)
def test_a_blank_that_is_never_reached_costs_nothing(body):
    source = f"_right = restarts_needed\ndef restarts_needed(p, c=0.99):\n    {body}\n"
    plain = judged("restarts_needed", source=source)
    assert judged("restarts_needed", source=source + "    return ______").points == plain.points > 2


def test_state_kept_between_calls_is_caught():
    source = (
        "_right, _seen = standardize, {}\n"
        "def standardize(X): return _seen.setdefault(X.shape, _right(X))"
    )
    assert judged("standardize", source=source).points <= 6


def test_a_result_that_cannot_be_repeated_is_said_to_be_so():
    source = "def kmeans_cost(X, l, c, seen=[]):\n    seen.append(1.0)\n    return sum(seen)"
    rules = judged("kmeans_cost", source=source).rules
    assert "from one call to the next" in next(r.reason for r in rules if r.outcome == "broken")


def test_a_main_and_a_side_mistake_are_both_named():
    source = "def standardize(X):\n    X -= X.mean(0)\n    return X / X.std(0, ddof=1)"
    names = [m.name for m in judged("standardize", source=source).mistakes]
    assert names == ["sample_deviation", "constant_column_unguarded", "changes_arguments"]


@pytest.mark.parametrize(
    ("question", "mistake"),
    [
        ("kmeans_cost", "distances_not_squared"),
        ("silhouette_point", "point_counts_itself"),
        ("standardize", "sample_deviation"),
        ("restarts_needed", "rounded_to_nearest"),
    ],
)
def test_a_near_miss_earns_something_and_its_counterexample_runs(question, mistake):
    cell = mistaken_answers(question)[mistake]
    result = judged(question, **{question: cell})
    assert 0 < result.points <= result.max_points / 2
    example = next(rule.counterexample for rule in result.rules if rule.outcome == "broken")
    *setup, call = example.code.splitlines()
    for code, shown in ((cell, example.got), (RIGHT[question], example.expected)):
        names = {"np": np, "math": math}
        exec("\n".join([code, *setup]), names)
        assert show(eval(call, names)) == shown
    assert len(example.code) < 200


def test_hypothesis_shrinks_a_failure_that_no_small_example_shows():
    source = guarded("standardize", "12 < len(a[0]) < 99", "return a[0]")
    rules = judged("standardize", source=source).rules
    example = next(rule.counterexample for rule in rules if rule.outcome == "broken")
    names = {"np": np}
    exec(example.code.rpartition("\n")[0], names)
    assert names["X"].shape == (13, 1)


def test_a_result_does_not_depend_on_who_was_graded_before():
    def result_of(mistake):
        return judged("random_points", random_points=mistaken_answers("random_points")[mistake])

    first = result_of("with_replacement")
    result_of("own_fixed_seed")
    assert result_of("with_replacement") == first
    assert next(rule.picture for rule in first.rules if rule.outcome == "broken").observed


def test_an_error_in_a_hidden_test_is_our_fault(monkeypatch):
    monkeypatch.setattr(reference, "success_rate", lambda *arguments: 1 / 0)
    rate, restarts = judged("success_rate", "restarts_needed")
    assert (rate.verdict, restarts.verdict) == ("fault", "right")
    assert "ZeroDivisionError" in rate.doubt


class Always:
    def __init__(self, value):
        self.value = value

    def call(self, calls, long=False):
        def returned(draws):
            return wire.stacked([self.value] * draws) if draws else self.value

        return [Reply(returned(call.draws), None, call.arguments) for call in calls]


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats()
    | st.text(max_size=3)
    | st.just(wire.Opaque("an object"))
    | arrays(st.sampled_from([float, int, bool]), array_shapes(min_side=0, max_side=3)),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize("question", [q.id for q in LESSON.questions[:-1]])
@settings(SETTINGS, max_examples=25, derandomize=True)
@given(value=VALUES)
def test_any_constant_earns_nothing_and_breaks_no_test(question, value):
    judgement = judge_function(discover()[question], Student(Always(value), 0), Definition())
    rules, _ = explain(judgement)
    assert judgement.share == 0
    assert all(len(rule.counterexample.got) < 500 for rule in rules if rule.counterexample)


@pytest.mark.parametrize(
    ("source", "points"),
    [
        ("reading_1_elbow = ' K = 4 '; reading_2_pick_wide = np.float32(4)", 8),
        ("reading_1_elbow = 'four'; reading_3_elbows = {4, 2}", 8),
        ("reading_3_elbows = '2 and 4'; reading_5_pick = [8]", 8),
        ("reading_4_scaling = ' 1 / K '; reading_4_evidence = False", 8),
        ("reading_5_are_rings = 'No, they are wedges'; reading_6_right = 'Decimeters'", 8),
        ("reading_6_right = 'dm'; reading_8_fewest_rounds = 'K-Means ++'", 8),
        ("reading_8_loses_clusters = random_partition; reading_4_evidence = 'N O'", 8),
        ("reading_7_rate_random = '8 %'; reading_7_rate_plus_plus = 99", 8),
        ("reading_7_rate_random = '0,1'; reading_7_restarts = 44.0", 8),
        ("reading_6_right = 'dm, not cm'; reading_4_evidence = 'Nope!'", 8),
        ("reading_1_elbow = 'not 4'; reading_6_right = 'not decimetres'", 6),
        ("reading_4_evidence = 'no evidence'; reading_4_scaling = 'O(1/k)'", 8),
        ("reading_4_evidence = 'No, there is no structure'; reading_4_scaling = '$1/k$'", 8),
        ("reading_7_rate_random = '8 of 100'; reading_7_restarts = 'at least 56'", 8),
        ("reading_3_elbows = '2 (because of the pairs) and 4'", 8),
        ("reading_4_evidence = 'No idea'", 7),
        ("reading_7_rate_random = 0.1", 7),
        ("reading_7_restarts = 55", 7),
        ("reading_7_rate_random = 0.5; reading_7_restarts = 7", 7),
        ("reading_4_scaling = '1/k²'; reading_5_are_rings = True", 6),
        ("reading_4_scaling = '1/k**2'; reading_3_elbows = [2, 3, 4]", 6),
        ("reading_6_right = 'decimetres or centimetres'; reading_1_elbow = [3, 4]", 6),
        ("reading_8_loses_clusters = 'random'; reading_1_elbow = float('nan')", 6),
        ("reading_4_evidence = None; reading_5_are_rings = 'not sure'", 6),
        ("reading_4_evidence = 'yes or no'; reading_5_are_rings = 'no or yes'", 6),
        ("reading_1_elbow = ...; del reading_5_pick", 6),
    ],
)
def test_readings(source, points):
    assert judged("readings", source=source).points == points


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("reading_4_scaling", "1/k^3"),
        ("reading_4_scaling", "1/k^0.5"),
        ("reading_4_scaling", "1/k + 1"),
        ("reading_4_scaling", "k^1"),
        ("reading_4_scaling", "1/k!"),
        ("reading_4_scaling", "-k^-1"),
        ("reading_4_scaling", "1/k is not right"),
        ("reading_4_evidence", "no-one knows"),
        ("reading_4_evidence", "No, I don't know"),
        ("reading_1_elbow", "4 is not the elbow, 3 is"),
        ("reading_3_pick", "k=2, 0.91"),
        ("reading_7_rate_random", "0.08 (8%)"),
        ("reading_7_rate_random", "1 to 2"),
        ("reading_4_scaling", "11/k"),
        ("reading_4_evidence", "yes and no"),
        ("reading_4_evidence", "There is none"),
        ("reading_5_are_rings", "They are not the rings"),
        ("reading_5_pick", "more than 8"),
        ("reading_1_elbow", "4 or fewer"),
        ("reading_1_elbow", "2^4"),
        ("reading_6_right", "anything but dm"),
        ("reading_7_rate_random", "below 0.08"),
        ("reading_8_loses_clusters", "all except the partition"),
        ("reading_8_fewest_rounds", "C++"),
    ],
)
def test_a_reading_that_cannot_be_read_is_refused_by_the_check_and_flagged(variable, value):
    result = judged("readings", source=f"{variable} = {value!r}")
    assert result.points == 7 and variable in result.doubt
    assert not run_check(variable[:9], ANSWERS | {variable: value})[0]


@pytest.mark.parametrize("source", ["reading_4_scaling = '1/k^2'", "reading_5_pick = None"])
def test_a_reading_that_is_plainly_wrong_or_empty_is_not_flagged(source):
    result = judged("readings", source=source)
    assert (result.points, result.doubt) == (7, "")


@pytest.mark.parametrize(
    ("function", "value"),
    [("return ______", "restarts_needed(0.08)"), ("return int(-4.605 / np.log(1 - p))", "55")],
)
def test_a_reading_is_not_lost_to_a_faulty_function(function, value):
    source = f"def restarts_needed(p):\n    {function}\nreading_7_restarts = {value}"
    restarts, readings = judged("restarts_needed", "readings", source=source)
    assert restarts.points <= 2 and readings.points == 8
