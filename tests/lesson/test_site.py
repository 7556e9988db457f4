"""The live page's files, and its Python side under CPython."""

import json
import re

import pytest
from lesson_support import SKELETONS, filled_skeleton, secrets_in

from kgrade.lesson.previews import run_boxes
from kgrade.lesson.site import write_site
from kgrade.lesson.source import load_lesson
from kgrade.settings import Options

BLOCKS = {block.id: block for block in load_lesson().blocks}
IMPORTS = BLOCKS["welcome-imports"].text


def built(folder, lesson=None, **options):
    write_site(lesson or load_lesson(), folder, **options)
    return (folder / "index.html").read_text("utf-8")


def test_the_site_holds_no_answer(tmp_path):
    page = built(tmp_path)
    assert secrets_in(tmp_path) == []
    assert "Worked solution" not in page
    assert "success rate 0." not in page


def test_the_option_adds_solutions_and_a_rebuild_removes_them(tmp_path):
    page = built(tmp_path, solutions=True)
    assert page.count("<summary>Worked solution</summary>") == 12 + 8 + 8
    assert "reading_7_restarts = 56" in secrets_in(tmp_path)
    built(tmp_path)
    assert secrets_in(tmp_path) == []


def test_every_demonstration_shows_its_output_and_all_maths_is_typeset(tmp_path):
    page = built(tmp_path).partition('<script type="application/json"')[0]
    demos = [block for block in BLOCKS.values() if block.kind == "demo"]
    assert len(re.findall(r'<div class="output">\s*<p class="note">', page)) == len(demos)
    plots = re.findall(r'<img src="(.*?)"', page)
    assert len(plots) >= 15
    assert all((tmp_path / plot).read_bytes().startswith(b"\x89PNG") for plot in plots)
    assert "<math" in page
    assert not re.search(r"\$|\\[a-zA-Z]{3}", page)


def test_libraries_come_from_the_cdn_or_from_a_hosted_folder(tmp_path):
    assert '"https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"' in built(tmp_path)
    hosted = built(tmp_path, libraries="/course/libraries/")
    assert '"/course/libraries/pyodide/"' in hosted
    assert "https://" not in hosted


def test_a_question_that_is_off_leaves_the_page(tmp_path):
    page = built(tmp_path, load_lesson(Options(off=("part_2", "readings"))), solutions=True)
    assert 'id="standardize-answer"' in page
    assert "lloyd-answer" not in page
    assert "reading_1-answer" not in page
    assert "0 of 6 done" in page


# Each case is the page's boxes, of which the last is run.
CASES = {
    "ready": ["plt.plot(KMeans(2).fit(four_blobs()).labels_)\nsilhouette_score.__name__"],
    "support": [
        "SCALE = 2\nprint('not shown')",
        "while True: pass",
        "def twice(x): return SCALE * x",
        "print(twice(4))",
    ],
    "fresh": ["print(twice)"],
    "redefined": ["x = 1", "x = 2", "x"],
    "error": ["def f():\n    return 1 / 0", "f()"],
    "broken support": ["def f(:\n    pass", "f()"],
    "magic": ["%%time\nprint(5 % 3)"],
    "flood": ["for n in range(10**5): print('x' * 100)"],
    "exit": ["print('bye'); raise SystemExit"],
    "own check": [filled_skeleton("lloyd"), "check('lloyd')"],
    "waiting": [SKELETONS["standardize"], BLOCKS["standardized-demo"].text],
}


@pytest.fixture(scope="module")
def outputs():
    requests = []
    for sources in CASES.values():
        boxes = [{"label": f"box {n}", "source": s} for n, s in enumerate([IMPORTS, *sources])]
        requests.append(json.dumps({"boxes": boxes, "index": len(sources), "imports": 0}))
    return dict(zip(CASES, run_boxes(tuple(requests)), strict=True))


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("ready", [("text", "^'silhouette_score'\n$"), ("plot", "Plot")]),
        ("support", [("text", "^8\n$")]),
        ("fresh", [("error", "NameError")]),
        ("redefined", [("text", "^2\n$")]),
        ("error", [("error", r'(?s)"<box 1>", line 2.*return 1 / 0.*ZeroDivisionError')]),
        ("broken support", [("error", "(?s)box 1.*SyntaxError"), ("error", "NameError")]),
        ("magic", [("text", "^2\n$")]),
        ("flood", [("text", r"^[x\n]{20001}\[The rest of the output is left out.\]\n$")]),
        ("exit", [("text", "^bye\n$")]),
        ("own check", [("text", "✓ lloyd passes")]),
        ("waiting", [("text", "waiting for your standardize")]),
    ],
)
def test_the_runner(outputs, case, expected):
    assert [piece["kind"] for piece in outputs[case]] == [kind for kind, _ in expected]
    for piece, (_, pattern) in zip(outputs[case], expected, strict=True):
        assert re.search(pattern, piece["text"])
