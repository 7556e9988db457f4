"""The live page, in Chromium, with the real Pyodide."""

import csv
import hashlib
import json
import subprocess
import sys
import threading

import nbformat
import pytest
from lesson_support import FILLINGS, SKELETONS, filled_skeleton
from live_page import Host, Student
from notebooks import blank, code_cell, filled, filled_json, zipped
from playwright.sync_api import expect

from kgrade.lesson.source import load_lesson
from kgrade.solutions.readings import ANSWERS, EXPLANATIONS

KGRADE = [sys.executable, "-m", "kgrade"]
COST = "kmeans_cost-answer"
ENDLESS = "print('started')\nwhile True: pass"


@pytest.fixture(scope="module")
def built(tmp_path_factory, libraries):
    folder = tmp_path_factory.mktemp("built")
    subprocess.run([*KGRADE, "build", "--out", folder, "--libraries", "../libraries"], check=True)
    (folder / "libraries").symlink_to(libraries)
    return folder


@pytest.fixture
def host(built):
    with Host(built) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def student(page, host):
    return Student(page, host.url)


def sources(notebook):
    notebook = json.loads(notebook) if isinstance(notebook, bytes) else notebook
    return [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]


def test_the_whole_problem_set_earns_100(student, page, tmp_path):
    for question in FILLINGS:
        student.write(f"{question}-answer", filled_skeleton(question))
        student.press(f"{question}-answer", "Run")
        student.sees(f"#{question}-answer .verdict", "✓")
    for reading in load_lesson().readings:
        name = f"reading_{reading.number}"
        for variable in reading.variables:
            student.answer(variable, ANSWERS[variable])
        page.fill(f"#{name}-explain textarea", EXPLANATIONS[reading.number])
        student.press(f"{name}-answer", "Check")
        student.sees(f"#{name}-answer .verdict", "✓")
    student.sees("#count", "20 of 20 done")

    student.reload()
    student.sees("#count", "20 of 20 done")
    assert student.code("lloyd-answer") == filled_skeleton("lloyd")
    expect(page.locator("[name=reading_3_elbows]")).to_have_value("[2, 4]")
    expect(page.locator("#reading_8-explain textarea")).to_have_value(EXPLANATIONS[8])

    student.write("elbow-demo", ENDLESS)
    student.press("elbow-demo", "Run")
    student.sees("#elbow-demo .output", "started")
    student.press("seed_chance-demo", "Run")
    student.sees("#seed_chance-demo .status", "Waiting")
    student.press("elbow-demo", "Stop")
    student.sees("#elbow-demo .status", "Stopped")
    student.sees("#seed_chance-demo .status", "Done")
    student.sees("#seed_chance-demo .output", "0.0004")

    (tmp_path / "kmeans.ipynb").write_bytes(student.download())
    nbformat.validate(json.loads((tmp_path / "kmeans.ipynb").read_bytes()))
    subprocess.run([*KGRADE, "grade", "kmeans.ipynb", "--out", "out"], cwd=tmp_path, check=True)
    (row,) = csv.DictReader((tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["total"]), row["status"]) == (100, "graded")


def test_the_first_check_needs_under_22_mb(student, host):
    student.sees("#reading_1-demo .output", "0.869")
    assert not [name for name, _ in host.sent if "pyodide" in name]
    student.press(COST, "Run")
    student.sees(f"#{COST} .verdict", "a blank is left on line 3")
    assert [name[:5] for name, _ in host.sent if name.endswith(".whl")] == ["numpy"]
    total = sum(size for _, size in host.sent)
    print(f"{total / 1e6:.1f} MB")  # the figure in the docs; pytest shows it with -rP
    assert 19e6 < total < 22e6


def test_the_time_limit_ends_a_loop_and_a_crash_is_survived(page, host):
    page.clock.install()
    student = Student(page, host.url)
    student.write(COST, ENDLESS)
    student.press(COST, "Run")
    student.sees(f"#{COST} .output", "started")
    page.clock.fast_forward(15_000)
    student.sees(f"#{COST} .status", "Stopped after 15 seconds")
    assert student.code(COST) == ENDLESS

    student.write(COST, "import os; os.abort()")
    student.press(COST, "Run")
    student.sees(f"#{COST} .status", "Python crashed")
    student.write(COST, "print('<img src=x>')\n" + filled_skeleton("kmeans_cost"))
    student.press(COST, "Run")
    student.sees(f"#{COST} .verdict", "✓")
    student.sees(f"#{COST} .output", "<img src=x>")


# Stands in for matplotlib, whose browser build is on the CDN alone.
PYPLOT = """
import pathlib
figures = []
get_fignums = lambda: figures
close = lambda _: figures.clear()
plot = lambda _: figures.append(1)
class figure:
    axes = []
    def __init__(self, number): pass
    def get_suptitle(self): return "a stand-in"
    def get_size_inches(self): return 6, 3
    def savefig(self, file, **_): file.write(pathlib.Path(__file__).with_name("a.png").read_bytes())
"""


def test_a_library_loads_on_first_use_and_a_failed_download_can_be_retried(student, host, built):
    name = "matplotlib-1.0-py3-none-any.whl"
    wheel = zipped(
        {
            "matplotlib/__init__.py": "",
            "matplotlib/pyplot.py": PYPLOT,
            "matplotlib/a.png": next((built / "site/plots").iterdir()).read_bytes(),
            "matplotlib-1.0.dist-info/METADATA": "Name: matplotlib\nVersion: 1.0\n",
        }
    )
    lock = json.loads((built / "libraries/pyodide/pyodide-lock.json").read_bytes())
    digest = hashlib.sha256(wheel).hexdigest()
    lock["packages"]["matplotlib"].update(file_name=name, sha256=digest, depends=[])
    host.replaced = {"pyodide-lock.json": json.dumps(lock).encode(), name: wheel[:-9]}
    student.page.locator("#elbow-demo .controls").evaluate(
        """controls => new MutationObserver(() => window.said += controls.innerText)
               .observe(controls, {childList: true, subtree: true})"""
    )

    student.write("elbow-demo", "plt.plot([1, 2])")
    student.press("elbow-demo", "Run")
    student.sees("#elbow-demo .status", "Could not download matplotlib")
    host.replaced[name] = wheel
    student.press("elbow-demo", "Try again")
    student.sees("#elbow-demo .status", "Done")
    expect(student.page.get_by_alt_text("Plot: a stand-in")).not_to_have_js_property(
        "naturalWidth", 0
    )
    assert "Loading matplotlib… 0.0 MB" in " ".join(student.page.evaluate("said").split())


@pytest.mark.parametrize("missing", ["pyodide.mjs", "pyodide.asm.wasm"])
def test_a_failed_download_of_python_says_so(student, host, missing):
    host.replaced[missing] = None
    student.press(COST, "Run")
    student.sees(f"#{COST} .status", "Could not download Python")
    host.replaced.clear()
    student.press(COST, "Try again")
    student.sees(f"#{COST} .verdict", "a blank is left")


def test_libraries_may_be_on_another_origin_as_the_cdn_is(page, host, built):
    elsewhere = f"http://localhost:{host.server_port}/libraries/"
    html = (built / "site/index.html").read_text("utf-8").replace("../libraries/", elsewhere)
    (built / "site/elsewhere.html").write_text(html, "utf-8")
    student = Student(page, f"{host.url}elsewhere.html")
    student.press(COST, "Run")
    student.sees(f"#{COST} .verdict", "a blank is left")


def test_an_untouched_page_downloads_the_template(student):
    assert json.loads(student.download()) == json.loads(blank())


def without_ids(notebook):
    return notebook | {"cells": [cell | {"id": None} for cell in notebook["cells"]]}


def with_own_cells(notebook):
    cells = notebook["cells"]
    place = next(n for n, cell in enumerate(cells) if cell["id"] == COST)
    note = {"cell_type": "markdown", "metadata": {}, "source": "<b>A note</b>"}
    cells[place + 1 : place + 1] = [code_cell("def kmeans_cost(*_): return 0"), note]
    return notebook | {"cells": [code_cell("import os"), *cells, code_cell("lloyd = None")]}


@pytest.mark.parametrize("change", [dict, without_ids, with_own_cells])
def test_a_notebook_comes_back_as_it_was_loaded(student, change):
    notebook = change(filled_json())
    student.load(notebook)
    expect(student.page.locator("[name=reading_6_right] :checked")).to_contain_text("decimetres")
    student.reload()
    before, after = sources(notebook), sources(student.download())
    if change is with_own_cells:
        expect(student.page.locator(".own")).to_have_count(4)
        before, after = ([c for c in cells if "@title" not in c[1]] for cells in (before, after))
        assert sorted(after) == sorted(before)
        before, after = ([c for c in cells if c[0] == "code"] for cells in (before, after))
    assert after == before


def test_skeletons_do_not_replace_answers_that_share_a_cell(student):
    student.load({"cells": [code_cell("\n".join(map(filled_skeleton, FILLINGS)))]})
    assert not [s for _, s in sources(student.download()) if s in map(SKELETONS.get, FILLINGS)]
    student.press("lloyd-answer", "Run")
    student.sees("#lloyd-answer .verdict", "✓")


def test_no_button_or_wrong_file_loses_work(student, page):
    student.write(COST, "mine = 1")
    student.load(b"%PDF-1.7", "not a whole Jupyter notebook")
    student.load({"cells": [code_cell("x = 1")]}, "nothing from this problem set")
    assert student.code(COST) == "mine = 1"
    student.load(filled())
    page.click("#undo-load")
    assert student.code(COST) == "mine = 1"
    student.press(COST, "Start Over")
    assert student.code(COST) == SKELETONS["kmeans_cost"]
    student.press(COST, "Undo")
    student.reload()
    assert student.code(COST) == "mine = 1"


def test_two_tabs_keep_each_others_work(student, page, host):
    other = Student(page.context.new_page(), host.url)
    other.write("lloyd-answer", "second = 2")
    student.write(COST, "first = 1")
    student.sees("#lloyd-answer", "second = 2")
    assert {("code", "first = 1"), ("code", "second = 2")} < set(sources(student.download()))


def test_work_goes_on_without_storage_or_codemirror(page, host):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    host.replaced["codemirror.js"] = None
    page.goto(host.url)
    page.fill(f"#{COST} textarea", "mine = 1")
    expect(page.locator("#unsaved")).to_be_visible()
    with page.expect_download() as started:
        page.click("#download")
    assert ("code", "mine = 1") in sources(started.value.path().read_bytes())


def test_the_keyboard_alone_is_enough(student, page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press(*["Tab"] * 20)
    assert json.loads(student.download()) == json.loads(blank())
    page.locator("#contents summary").focus()
    press("Enter", "Tab", "Enter", "Tab", "Enter")
    expect(page.get_by_text("Indexing an array with")).to_be_visible()
    press("Tab", "Tab", "Control+a")
    page.keyboard.type("x = 1")
    press("Tab")
    assert student.code(COST) == "    x = 1"
    press("Shift+Tab", "Escape", "Tab")
    expect(page.locator(f"#{COST} .run")).to_be_focused()
    press("Shift+Tab", "Shift+Enter")
    student.sees(f"#{COST} .verdict", "no function has this name")


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1200, "light")])
def test_it_fits_and_axe_finds_nothing_serious(student, page, serious_findings, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    student.load(with_own_cells(filled_json({"standardize": "1 / 0"})))
    for cell, verdict in [(COST, "✓"), ("standardize-answer", "✗")]:
        student.press(cell, "Run")
        student.sees(f"#{cell} .verdict", verdict)
    page.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_findings(page) == []
