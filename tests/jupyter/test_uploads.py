"""Uploads that a shortcut, a version or the sandbox could cost marks."""

import errno
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from tempfile import TemporaryDirectory
from textwrap import indent

import psutil
import pytest
from idioms import notebook_of
from notebooks import as_bytes, code_cell, filled

from kgrade.grading import grade_upload
from kgrade.intake.files import Upload
from kgrade.sandbox.confinement import Confinement
from kgrade.settings import Settings

NUMPY = "import math\nimport numpy as np"
PYPLOT = "import matplotlib.pyplot as plt"
RIGHT = "float(((X - centers[labels]) ** 2).sum())"


def cost(*lines, result=RIGHT):
    body = "\n".join([*lines, f"return {result}"])
    return f"def kmeans_cost(X, labels, centers):\n{indent(body, '    ')}"


COST, WRONG = cost(), cost(result="0.0")


def grade(*cells, files=(), shortcuts=True):
    upload = {"work.ipynb": notebook_of([NUMPY, *cells])} if cells else {}
    return grade_upload(Upload(upload | dict(files)), Settings(), Confinement(), shortcuts)


def total(result):
    return sum(question.points for question in result.questions), result.status


@pytest.mark.parametrize(
    "cells",
    [
        [PYPLOT, cost("plt.scatter(X[:, 0], X[:, 1], c=labels)")],
        [PYPLOT, cost("x, y = X.T", "fig, left = plt.subplots()", "left.plot(x, y)")],
        [cost("import matplotlib.pyplot as p", "for j in set(labels):\n    p.plot(X[j, 1])")],
        [f"{PYPLOT}\ndef draw(x, y):\n    plt.plot(x, y)", cost("draw(X[:, 0], X[:, 1])")],
        ["from matplotlib.pyplot import *", cost("scatter(X[:, 0], X[:, 1])")],
        ["%pylab inline", cost("scatter(X[:, 0], X[:, 1])")],
        ["import pandas as pd", cost("table = pd.DataFrame(X)", "table.plot.scatter(0, 1)")],
        ["import plotly.express as px", cost("px.scatter(x=X[:, 0]).show()")],
        ["from kmeans_tools import report", cost("report(X, 'mine')")],
        [cost("print(f'{X[0, 1]:.1f}', never_defined)")],
        [cost("seen = []", "for x in X:\n    seen.append(x[1])", "print(seen)")],
        [
            "from sklearn.cluster import KMeans",
            cost(
                "theirs = KMeans(1).fit(X).inertia_",
                "if theirs > 0:\n    print('scikit-learn has', theirs)",
            ),
        ],
        ["%%time\n" + cost("print(X[:, 1])")],
        [PYPLOT, cost("for x in X:\n    x.sum()", "x, y = X[:, 0], X[:, 1]", "plt.plot(x, y)")],
        [cost("mine, second = " + RIGHT + ", X[0, 1]", "print(mine, second)", result="mine")],
        [cost("text = 'at '", "text += str(X[0, 1])", "print(text) if text else None")],
        [cost("notes = {}", "notes['y'] = X[0, 1]", "import warnings", "warnings.warn(notes)")],
        ["from kmeans_tools import *", cost("report(X, 'mine')")],
        ["tell = lambda x: print(x)", cost("tell(X[0, 1])")],
        [f"{PYPLOT}\ndef draw(X):\n    assert X.shape[1] == 2\n    plt.plot(X)", cost("draw(X)")],
        [
            "from sklearn.cluster import KMeans",
            cost("k = KMeans(1)", "k.fit(X)", "print(k.n_iter_)"),
        ],
    ],
)
@pytest.mark.parametrize("below", [[], [f"1 / 0\n{WRONG}"]], ids=["quick", "shell"])
def test_a_statement_that_only_prints_or_draws_costs_nothing(cells, below):
    assert total(grade(*cells, *below)) == (12, "graded")


@pytest.mark.parametrize(
    "line", ["x, y = X.T", "assert X.shape[1] == 2", "X[:, 1].sum()", "print(y := X[0, 1])"]
)
def test_any_other_failure_still_counts(line):
    points, status = total(grade(cost(line)))
    assert points <= 6 and status == "graded"


@pytest.mark.parametrize(
    "lines",
    [
        ["print(box.append(scale(X)))", "return box.pop()"],
        ["theirs = scale(X)", "print(theirs)", "return theirs"],
        ["theirs = scale(X)", "print(theirs)", "return eval('theirs')"],
        ["with __forgiven__():", "    box.append(scale(X))", "return box.pop()"],
    ],
)
def test_printing_is_no_way_round_the_bar(lines):
    source = "def standardize(X, box=[]):\n" + indent("\n".join(lines), "    ")
    assert total(grade("from sklearn.preprocessing import scale", source))[0] == 0


def test_a_doubt_that_the_second_run_settles_is_dropped():
    assert total(grade("np.loadtxt('gone.csv')", "2 + 2", "reading_1_elbow = _")) == (1, "graded")


def test_a_print_that_does_real_work_is_run():
    add = "def add(parts, x):\n    parts.append(x)\n    return x"
    body = cost("parts = []", f"print(add(parts, {RIGHT}))", result="sum(parts)")
    result = grade(add, body)
    assert total(result) == (12, "graded") and result.public_checks["kmeans_cost"].passed


@pytest.mark.parametrize("take", ["pool.pop(j)", "take(pool, j)"])
def test_a_random_functions_print_may_do_real_work(take):
    source = (
        "def take(pool, j): return pool.pop(j)\n"
        "def random_points(X, k, rng):\n    pool, rows = list(range(len(X))), []\n"
        "    for _ in range(k):\n        j = rng.integers(len(pool))\n"
        f"        rows.append(pool[j])\n        print('took', {take})\n    return X[rows]"
    )
    assert total(grade(source)) == (5, "graded")


def test_a_print_may_do_real_work_in_a_module_that_is_imported_late():
    module = "def add(parts, x): parts.append(x)\ndef same(x):\n    parts = []\n"
    module += "    print(add(parts, x))\n    return sum(parts)"
    source = cost("from mine import same", result=f"same({RIGHT})")
    assert total(grade(source, files={"mine.py": module.encode()})) == (12, "graded")


@pytest.mark.parametrize("line", ["print(X.sort(axis=0))", "ax = X\nax[:] = 0"])
def test_a_change_to_an_argument_does_not_pass_for_a_plot(line):
    assert total(grade(cost(f"result = {RIGHT}", line, result="result"))) == (9.6, "graded")


@pytest.mark.parametrize("replace", [False, True])
def test_a_random_function_may_draw(replace):
    source = (
        "def random_points(X, k, rng):\n    plt.figure()\n    plt.plot(X[:, 0])\n"
        f"    return X[rng.choice(len(X), k, replace={replace})]"
    )
    points, status = total(grade(PYPLOT, source, "1 / 0\ndef random_points(*a): return 0"))
    assert (points == 5) != replace and status == "graded"


@pytest.mark.parametrize(
    "cells",
    [
        [COST + '\nnote = {"a": 1}\nprint(f"{note["a"]}{"\\n".join("xy")}")'],
        [cost("gaps = (X - centers[labels]).ravel()", result="math.sumprod(gaps, gaps)")],
        ["type Rows = np.ndarray", COST.replace("(X,", "[T](X: T,", 1)],
        [COST.replace("(X,", "(X: NotImported,", 1)],
        [cost("try:\n    pass\nexcept KeyError, IndexError:\n    pass")],
        [cost("import pandas", "own = pandas.Series([0.0]).values", "own[0] = 1")],
        ["from typing import cast\ndef same[T](x): return cast(T, x)", cost("X = same(X)")],
        [cost("from fractions import Fraction", "assert f'{Fraction(1, 2):.1f}' == '0.5'")],
        [cost(result=f"float(np.array([{RIGHT}]))")],
        [cost(result="np.sum(x @ x for x in X - centers[labels])")],
    ],
)
def test_what_works_on_colab_or_the_live_page_earns_its_marks(cells):
    assert total(grade(*cells)) == (12, "graded")


@pytest.mark.parametrize(
    "cells",
    [
        [cost("assert len(X).is_integer()")],
        [cost("import random", "random.binomialvariate(1, 0.5)")],
        [COST + "\nnote = t'{1}'"],
        [cost("X.tostring()")],
        [cost("assert (0, 1)[X[0, 0] == X[0, 0]]")],
        [cost("from sklearn import metrics", "metrics.pairwise_distances(X, force_all_finite=0)")],
        [cost("try:\n    import absent\nexcept ImportError:\n    return None")],
        ["import sys\nif 'google.colab' in sys.modules:\n    two = 2", COST.replace("2", "two")],
        ["%%bash --out two\necho 2", COST.replace("2", "int(two)")],
        ["%%cython\ncpdef two(): return 2", COST.replace("2", "two()")],
        [cost("assert not X[:0, 0]")],
        ["from no_such_library import fast\n@fast\n" + COST],
        ["import no_such_library as lib", "wrap = lib.wrap", "again = wrap", "@again\n" + COST],
        [cost(result="______"), "from no_such_library import fast\n@fast\n" + COST],
        [
            "import socket\npowers = [1]\npowers[0] = socket.socket().family",
            COST.replace("2", "powers[0]"),
        ],
        ["two = np.loadtxt('two.txt')", "def power(): return two", COST.replace("2", "power()")],
        [
            "try:\n    from absent import two\nexcept ImportError:\n    two = 3",
            COST.replace("2", "two"),
        ],
        ["two = !echo 2", COST.replace("2", "int(two[0])")],
        ["open('slow.py', 'w').write('while True: pass')", cost("import slow")],
        [WRONG, "%run not_handed_in.py"],
        ["def main():\n" + indent(COST, "    ")],
    ],
)
def test_what_may_work_for_the_student_earns_its_marks_or_is_flagged(cells):
    result = grade(*cells)
    assert total(result) == (12, "graded") or result.flags[0].startswith("kmeans_cost: ")


@pytest.mark.parametrize(
    "cells",
    [
        ["import no_such_library\nfrom google.colab import drive\ndrive.mount('/content')", WRONG],
        ["!pip install x\nX = np.loadtxt('gone.csv')", WRONG],
        [cost("math.sqr(2)")],
        [cost("[1].mean()")],
        [PYPLOT, cost("plt.plot(X)", result="X.sum()")],
    ],
)
def test_a_fault_of_the_students_own_is_not_flagged(cells):
    points, status = total(grade(*cells))
    assert points <= 6 and status == "graded"


@pytest.mark.parametrize(("output", "status"), [("✓", "review"), ("✗", "graded")])
def test_a_check_that_passed_for_the_student_and_fails_here_is_flagged(output, status):
    printed = {"output_type": "stream", "name": "stdout", "text": [output, " kmeans_cost passes"]}
    cells = [code_cell(NUMPY), code_cell(cost("np.removed()"))]
    cells.append(code_cell("check('kmeans_cost')") | {"outputs": [printed]})
    assert total(grade(files={"work.ipynb": as_bytes({"cells": cells})})) == (0, status)


@pytest.mark.parametrize(("before", "after"), [("```json\n", "\n```"), ("Here:\n", ""), ("", "x")])
def test_a_notebook_within_other_text_is_graded_and_flagged(before, after):
    text = before.encode() + notebook_of([NUMPY, COST]) + after.encode()
    assert total(grade(files={"work.ipynb": text})) == (12, "review")


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        (
            ["def tokens(text): return text.split()", "def standardize(s): return s.lower()"],
            "review",
        ),
        (["def fit(X, y): return 0", "class Model: pass", COST], "review"),
        (["def half(x): return x / 2", cost(result=f"2 * half({RIGHT})")], "graded"),
        ([WRONG], "graded"),
    ],
)
def test_another_assignment_is_flagged(cells, status):
    assert grade(*cells).status == status


@pytest.mark.parametrize(
    ("title", "status"),
    [
        ("# HW 3: linear regression", "review"),
        ("# Homework 5 - Ann Lee", "graded"),
        ("# Problem set 4", "graded"),
        ("# Notes on k-means", "graded"),
    ],
)
def test_a_title_on_another_subject_is_flagged(title, status):
    source = "def standardize(X): return (X - X.mean(0)) / (X.std(0) + 1e-9)"
    cells = [{"cell_type": "markdown", "source": title}, code_cell(source)]
    assert total(grade(files={"work.ipynb": as_bytes({"cells": cells})})) == (12, status)


def test_a_final_version_is_graded_though_a_draft_is_fuller():
    draft = filled({"kmeans_cost": WRONG, "standardize": "def standardize(X): return 0"})
    files = {"draft.ipynb": draft, "kmeans_final.ipynb": filled({"reading_1": None})}
    assert total(grade(files=files))[0] == 99


def test_another_file_that_would_earn_more_is_flagged():
    files = {"a.ipynb": filled({"kmeans_cost": WRONG}), "b.ipynb": filled({"reading_1": None})}
    result = grade(files=files)
    assert total(result) == (88, "review") and '"b.ipynb" would earn 99' in result.flags[0]


def test_without_shortcuts_the_lessons_own_demonstrations_run():
    cells = [
        "from kmeans_tools import show_silhouette",
        f"%%capture\n{PYPLOT}\nshown = []\nplt.show = lambda: shown.append(1)",
        "show_silhouette()",
        "reading_1_elbow = 3 + len(shown)",
    ]
    assert total(grade(*cells, shortcuts=False)) == (1, "graded")


def test_the_modules_that_the_code_imports_are_recorded():
    result = grade("import os.path, numba as nb\nfrom sympy.abc import x  # import nothing", COST)
    assert result.imports == ["math", "numba", "numpy", "os", "sympy"]


@pytest.mark.parametrize(
    "cells", [[cost("raise FULL")], ["raise FULL", COST], [f"%%time\nraise FULL\n{COST}"]]
)
def test_a_full_disk_is_our_fault(cells):
    assert grade(f"FULL = OSError({errno.ENOSPC}, 'full')", *cells).status == "grader_fault"


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the sandbox through /proc")
def test_a_sandbox_that_the_system_kills_is_our_fault():
    def kill_it_once_it_spins():
        while not done.wait(0.05):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if os.path.exists(f"/proc/{process.pid}/cwd/spinning"):
                        return process.send_signal(signal.SIGKILL)

    done = threading.Event()
    killer = threading.Thread(target=kill_it_once_it_spins)
    killer.start()
    result = grade(cost("open('spinning', 'w')", "while True: pass"))
    done.set()
    killer.join()
    assert result.status == "grader_fault" and "from outside" in result.flags[0]


def test_a_really_full_temporary_folder_stores_no_mark(tmp_path):
    if subprocess.run(["sh", "-c", "unshare -m true"], capture_output=True).returncode:
        pytest.skip("it needs the right to mount a small disk")
    (tmp_path / "class" / "ann").mkdir(parents=True)
    (tmp_path / "class" / "ann" / "mine.py").write_text(f"{COST}\n# {'x' * 200_000}")
    (tmp_path / "class" / "ann" / "work.ipynb").write_bytes(notebook_of(["from mine import *"]))
    command = f"{sys.executable} -m kgrade grade class --out out"
    with TemporaryDirectory() as disk:
        small = f"mount -t tmpfs -o size=128k none {disk} && TMPDIR={disk} {command}"
        run = subprocess.run(
            ["unshare", "-m", "sh", "-c", small], cwd=tmp_path, capture_output=True
        )
    assert run.returncode == 1 and b"No space left" in run.stdout + run.stderr
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    assert ",12,graded," in (tmp_path / "out" / "grades.csv").read_text()
