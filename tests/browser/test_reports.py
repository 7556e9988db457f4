"""The class report and the feedback page, as they are read."""

import pytest
from grading_runs import Course
from made_up_results import HOSTILE

EVE = "<b>eve#1 50%&?"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("reports"))
    course.hand_in(ada="", s10="lloyd", s9="lloyd kmeans_cost", zoë="readings", bo="fault-once")
    course.hand_in(**{EVE: "hostile"})
    course.write("class/grades.xlsx", "")
    course.write("out/adjustments.csv", "student,question,points,comment\ns10,lloyd,8,A typo\n")
    course.grade(code=1)
    return course.out


def students(page):
    return page.locator("tbody th").all_inner_texts()


def test_the_report_opens_with_who_needs_a_human(page, out):
    page.goto((out / "index.html").as_uri())
    first = page.locator("main section").first
    assert first.locator("a").all_inner_texts() == ["bo", EVE]
    assert "The judge tripped" in first.inner_text() and "grades.xlsx" in first.inner_text()
    assert page.locator(".histogram b").all_text_contents() == [""] * 8 + ["1", "4"]
    lloyd = page.locator(".questions li", has_text="lloyd")
    assert lloyd.locator("b").all_text_contents() == ["3", "2"]
    assert "2 students" in page.locator("#mistakes li").first.inner_text()
    page.get_by_text("5 of 6 written").click()
    assert page.locator("#explanations details[open] .answers p").count() == 5


def test_the_table_sorts_searches_and_links(page, out):
    page.goto((out / "index.html").as_uri())
    total = page.get_by_role("button", name="Total")
    total.click()
    assert students(page) == ["s9", EVE, "zoë", "s10", "ada", "bo"]
    total.press("Enter")
    assert students(page) == ["ada", "s10", "zoë", EVE, "s9", "bo"]
    page.get_by_role("button", name="Student").click()
    assert students(page)[-3:] == ["s9", "s10", "zoë"]
    for query, found in [("ZOE", ["zoë"]), ("adjusted", ["s10"]), ("nobody", []), ("eve", [EVE])]:
        page.get_by_role("searchbox").fill(query)
        assert students(page) == found
    page.locator("tbody a").click()
    assert page.locator("h1").inner_text() == EVE


def test_a_large_class_is_shown_in_part_but_searched_whole(page, tmp_path):
    course = Course(tmp_path)
    course.hand_in(**{f"s{n:03}": "" for n in range(520)})
    course.grade()
    page.goto((course.out / "index.html").as_uri())
    assert page.locator("tbody tr").count() == 500
    page.get_by_role("searchbox").fill("s519")
    assert students(page) == ["s519"]
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Show all 520").click()
    assert page.locator("tbody tr:visible").count() == 520


def test_feedback_leads_with_the_most_basic_problem(page, out):
    page.goto((out / "students/s10/feedback.html").as_uri())
    assert "lloyd: from 2.25 to 8. A typo" in page.locator("#adjustments").inner_text()
    lloyd = page.locator("#lloyd")
    assert "8 / 9" in lloyd.locator("h2").inner_text()
    assert "Distances are not squared" in lloyd.locator(".mistake").inner_text()
    assert "sum of squares" in lloyd.locator("h3").first.inner_text()
    assert lloyd.locator("mark").inner_text() == "    return gaps.sum()"
    assert lloyd.locator("figure:visible").count() == 1
    lloyd.get_by_text("Also broken").click()
    assert "75.0%" in lloyd.locator("figure:visible").last.text_content()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["index.html", "students/*eve*/feedback.html"])
def test_pages_keep_text_as_text_and_suit_a_phone(page, out, serious_findings, name, scheme):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme=scheme)
    page.goto(next(out.glob(name)).as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    text = page.locator("body").inner_text()
    assert HOSTILE.partition("\x1b")[0] in text and "\u202e" not in text
    assert page.locator("img, link, [src]").count() == 0
    assert page.locator("script").count() == (name == "index.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert serious_findings(page) == []
