import json
from datetime import UTC, datetime

import msgspec
import pytest

from kgrade.errors import UserError
from kgrade.lesson.source import load_lesson
from kgrade.results.adjustments import Adjustment, read_adjustments
from kgrade.results.late import LatePolicy, late_warning, unused_extensions
from kgrade.results.marks import final_marks
from kgrade.results.record import QuestionResult, Result
from kgrade.results.roster import Change, Student
from kgrade.settings import PLUGIN, Settings, load_settings

ANN = Student("007", "Ann Núñez", ("ann@example.edu",))
CLASS = [ANN, Student("bob", "Wei Li"), Student("cy", "Wei Li")]
POLICY = {"due": "2025-11-01 23:59", "time_zone": "America/New_York"}


def settings(otter=(), **options):
    return msgspec.convert(dict(otter, plugins=[{PLUGIN: options}]), Settings)


def result(status="graded", verdict="wrong", **fields):
    """80 of 100, having lost 20 on lloyd."""
    questions = [
        QuestionResult("kmeans_cost", "", 60, 60, "right"),
        QuestionResult("lloyd", "", 20, 40, verdict),
    ]
    return Result(status, questions=questions, **fields)


def marks(*adjustments, of=None, student=ANN, due=None, **options):
    return final_marks(of or result(), student, settings(**options), adjustments, due)


def handed_in(time, **fields):
    return Student("007", submitted_at=datetime.fromisoformat(time), **fields)


def test_an_override_replaces_a_questions_mark_and_is_explained():
    adjusted = marks(Adjustment("lloyd", 35, "Nearly"))
    assert (adjusted.points, adjusted.total) == ({"kmeans_cost": 60, "lloyd": 35}, 95)
    assert adjusted.changes == [Change("lloyd", 20, 35, "Nearly")]


@pytest.mark.parametrize(
    ("otter", "total", "possible"),
    [
        ({}, 80, 100),
        ({"points_possible": 10}, 8, 10),
        ({"score_threshold": 0.8}, 100, 100),
        ({"score_threshold": 0.8, "points_possible": 2}, 2, 2),
        ({"score_threshold": 0.81, "points_possible": 2}, 0, 2),
    ],
)
def test_otters_scale(otter, total, possible):
    assert (marks(otter=otter).total, marks(otter=otter).possible) == (total, possible)


def test_a_fault_has_no_total_until_a_person_gives_the_missing_mark():
    fault = result("grader_fault", "fault", flags=["lloyd: the judge failed"])
    for adjustments in [(), [Adjustment("review")], [Adjustment("kmeans_cost", 1)]]:
        left = marks(*adjustments, of=fault)
        assert (left.status, left.total, left.flags) == ("grader_fault", None, fault.flags)
    for adjustment in (Adjustment("lloyd", 10), Adjustment("total", 70)):
        decided = marks(adjustment, of=fault)
        assert (decided.status, decided.total) == ("graded", 70)
    assert marks(of=result("grader_fault")).total is None


@pytest.mark.parametrize("status", ["review", "unreadable"])
def test_a_review_or_total_row_releases_a_flagged_student(status):
    flagged = result(status, flags=["Two notebooks tie.", "lloyd: slow"])
    partly = marks(Adjustment("lloyd", 40), of=flagged)
    assert (partly.status, partly.flags) == (status, ["Two notebooks tie."])
    for adjustment in (Adjustment("review"), Adjustment("total", 80)):
        released = marks(adjustment, of=flagged)
        assert (released.status, released.total, released.flags) == ("graded", 80, [])


def test_explanations_are_extra_credit_unless_they_carry_points():
    extra = marks(Adjustment("explanation_2", 1.5))
    assert (extra.status, extra.total, extra.possible) == ("graded", 81.5, 100)

    written = result(explanations={1: "So.", 2: "Thus.", 3: ""})
    one = Adjustment("explanation_1", 2)
    waiting = marks(one, Adjustment("review"), of=written, explanation_points=2)
    assert (waiting.status, waiting.flags) == ("review", ["Not yet marked: explanation_2."])
    done = marks(one, Adjustment("explanation_2", 0.5), of=written, explanation_points=2)
    assert (done.status, done.total, done.possible) == ("graded", 82.5, 116)


@pytest.mark.parametrize(
    ("time", "policy", "total"),
    [
        ("2025-11-01 23:59:59", {}, 80),
        ("2025-11-02 00:00:00", {}, 72),
        ("2025-11-02 03:59:00+00:00", {}, 80),
        ("2025-11-02 04:00:00+00:00", {}, 72),
        ("2025-11-02 00:14", {"grace_minutes": 15}, 80),
        ("2025-11-02 00:15", {"grace_minutes": 15}, 72),
        ("2025-11-02 23:59", {}, 72),  # 25 hours, as the clocks went back
        ("2025-11-03 00:00", {}, 64),
        ("2025-12-01 00:00", {}, 0),
        ("2025-12-01 00:00", {"max_percent": 25}, 60),
        ("2025-11-03 23:59", {"extensions": {"007": 2}}, 80),
        ("2025-11-04 00:00", {"extensions": {"007": 2}}, 72),
        ("2025-11-05 22:00", {"extensions": {"ANN@example.edu": "2025-11-05"}}, 80),
        ("2025-11-05 22:00", {"extensions": {"partner": 4}}, 80),
        ("2025-11-05 22:00", {"extensions": {"bob": 4}, "percent_per_day": 5}, 64),
    ],
)
def test_what_lateness_costs(time, policy, total):
    student = handed_in(time, aliases=ANN.aliases, group=("partner",))
    assert marks(student=student, late=POLICY | policy).total == total
    assert marks(student=student).total == 80


def test_gradescopes_date_for_the_student_counts_if_it_is_later():
    student = handed_in("2025-11-04 12:00+00:00")
    early, extended = datetime(2025, 11, 3, 13, tzinfo=UTC), datetime(2025, 11, 5, tzinfo=UTC)
    late = marks(student=student, due=early, late={})
    assert late.changes == [Change("late", 80, 72, "1 day late: 10% off.")]
    assert marks(student=student, due=early, late={"extensions": {"007": 1}}).total == 80
    assert marks(student=student, due=extended, late=POLICY).total == 80


@pytest.mark.parametrize(
    ("student", "policy", "cause"),
    [
        (Student("1", lms="canvas", marked_late=True), POLICY, "gives no time"),
        (handed_in("2025-11-04 12:00"), {"due": "2025-11-01T23:59Z"}, "late.time_zone"),
        (handed_in("2025-11-04 12:00Z"), {}, "late.due"),
    ],
)
def test_lateness_that_cannot_be_measured_goes_to_the_ta(student, policy, cause):
    unknown = marks(student=student, late=policy)
    assert (unknown.status, unknown.total) == ("review", 80) and cause in unknown.flags[0]
    for row, total in [({"points": 0}, 80), ({"points": 5}, 75), ({"days": 2}, 64)]:
        decided = marks(Adjustment("late", **row), student=student, late=policy)
        assert (decided.status, decided.total) == ("graded", total)


def test_a_total_set_by_hand_is_final():
    student = handed_in("2025-12-01 00:00")
    assert marks(Adjustment("total", 50), student=student, late=POLICY).total == 50


def test_the_ta_hears_when_the_policy_misses_someone():
    policy = settings(late=POLICY | {"extensions": {"Ann@example.edu": 1}}).options.late
    assert unused_extensions(policy, CLASS) == ""
    assert "Ann@example.edu" in unused_extensions(policy, CLASS[1:])
    assert "3 of 3" in late_warning(policy, CLASS)
    assert late_warning(None, CLASS) == late_warning(policy, [Student("1", lms="canvas")]) == ""


@pytest.mark.parametrize(
    ("policy", "key"),
    [
        ({"due": "2025-11-01 23:59"}, "time_zone"),
        (POLICY | {"time_zone": "Eastern"}, "time_zone"),
        (POLICY | {"time_zone": "America"}, "time_zone"),
        (POLICY | {"due": "01/11/2025"}, "due"),
        (POLICY | {"extensions": {"bob": "soon"}}, "extensions.bob"),
        (POLICY | {"extensions": {"bob": "9999-12-31"}}, "extensions.bob"),
        (POLICY | {"percent_per_day": 101}, "percent_per_day"),
        (POLICY | {"grace": 1}, "grace"),
    ],
)
def test_a_wrong_policy_names_its_key(tmp_path, policy, key):
    path = tmp_path / "c.json"
    path.write_text(json.dumps({"plugins": [{PLUGIN: {"late": policy}}]}))
    with pytest.raises(UserError, match=key):
        load_settings(path)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", students=CLASS, **options):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        paths = [tmp_path / "a.csv"]
        return read_adjustments(paths, students, load_lesson(), settings(**options)).by_student

    return read


HEADER = "student,question,points,comment\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        HEADER + '007,kmeans_cost,7.5,"Très bien, mais"\n',
        HEADER + "007,kmeans_cost,7.5,Très bien, mais",
        HEADER + '\n,,,\n7, kmeans cost, "7,5", "Très bien,\nmais"\n',
        "sep=;\r\nMarks;;;\r\n\r\nStudent ;Question;Points;Comment;\r\n"
        "Núñez, Ann;KMEANS_COST;7,50;Très bien, mais;\r\n;;;;\r\n",
        "by\tcomment\tpoints\tquestion\tstudent\rme\tTrès bien, mais\t75E-1\tkmeans_cost\t"
        "Ann@Example.edu\r",
    ],
)
def test_adjustments_as_people_type_and_save_them(read, text, encoding):
    assert read(text, encoding) == {"007": [Adjustment("kmeans_cost", 7.5, "Très bien, mais")]}


def test_rows_for_lateness_review_and_explanations(read):
    rows = "bob,late,2 days\nbob,review\nbob,Explanation 3,1\ncy,late,-5\ncy,total,100,Redone"
    assert read(HEADER + rows, late=POLICY) == {
        "bob": [Adjustment("late", days=2), Adjustment("review"), Adjustment("explanation_3", 1)],
        "cy": [Adjustment("late", 5), Adjustment("total", 100, "Redone")],
    }
    assert read(HEADER) == {}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("dee,lloyd,1,", "unknown student 'dee'"),
        (",lloyd,1,", "unknown student ''"),
        ("Wei Li,lloyd,1,", "bob or cy"),
        ("bob,loyd,1,", "unknown question 'loyd'"),
        ("bob,explanation_9,1,", "unknown question"),
        ("bob,reveiw,,", "unknown question"),
        ("bob,late,-,", "not a change"),
        ("bob,lloyd,nan,", "not a number"),
        ("bob,lloyd,50%,", "not a number"),
        ("bob,lloyd,+2,", "not a change"),
        ("bob,lloyd,-2,", "not a change"),
        ("bob,lloyd,10,", "more than the 9"),
        ("bob,lloyd,7,5,Good", "split over two columns"),
        ("bob,lloyd,7,5", "split over two columns"),
        ("bob,review,80,", "no points"),
        ("bob,late,2 days,", "need a late policy"),
        ("CY,total,2,", "row 2 already"),
        ('bob,lloyd,1,"Good\n007,lloyd,2,Fine', "quotation mark"),
    ],
)
def test_a_row_that_cannot_be_applied_is_named(read, row, cause):
    with pytest.raises(UserError, match=f"a.csv, row 4: .*{cause}"):
        read(f"{HEADER}cy,total,1,\n\n{row}\n")


def test_a_number_that_may_have_lost_its_zeros_is_not_guessed(read):
    twins = [Student("7"), Student("007")]
    with pytest.raises(UserError, match="007 or 7"):
        read(HEADER + "7,total,1", students=twins)
    assert list(read(HEADER + "'7,total,1\n007,total,2", students=twins)) == ["7", "007"]


def test_a_thousands_mark_is_not_taken_for_a_decimal_one(read):
    assert read(HEADER + "bob,total,1.125")["bob"][0].points == 1.125
    with pytest.raises(UserError, match="thousands"):
        read(HEADER + 'bob,total,"1,125"', otter={"points_possible": 2000})


@pytest.mark.parametrize(
    ("text", "cause"), [("", "is empty"), ("bob,lloyd,1", "no header"), ("PK\3\4", "as CSV")]
)
def test_a_file_of_another_kind(read, text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_text_that_cannot_be_decoded_is_refused(read):
    with pytest.raises(UserError, match="damaged"):
        read("\xff\xfes\0\x81\x8d\0\xd8\x90", "latin-1")


@pytest.mark.parametrize(
    "text",
    ["31 Mar 2027 23:59", "31.03.2027", "3/31/2027 11:59 PM", "2027/03/31", "2027-03-31T21:59Z"],
)
def test_a_due_date_may_be_spelt_in_any_clear_way(text):
    policy = LatePolicy(time_zone="Europe/Paris")
    assert policy.moment(text) == policy.moment("2027-03-31 23:59")


@pytest.mark.parametrize(
    "text",
    [
        "03/04/2027",
        "31 March",
        "March 2027",
        "2027-13-01",
        "2027-03-31 17:00 CST",
        "2027-03-31 17:00 UTC-5",
    ],
)
def test_a_due_date_with_several_meanings_is_refused(text):
    with pytest.raises(ValueError, match="write the date as"):
        LatePolicy(due=text, time_zone="Europe/Paris")
