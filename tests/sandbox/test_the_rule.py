"""Leaving statements out must never change what the graded names hold."""

import random
from contextlib import closing, suppress

import numpy as np
import pytest

from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Cell, Place, Program
from kgrade.sandbox.inside.plan import Plan
from kgrade.sandbox.inside.showing import Showing
from kgrade.sandbox.inside.statements import statements_of
from kgrade.sandbox.notebook import Notebook
from kgrade.settings import Settings

# a, b and c stand for data, f and g for functions, and n for a number.
FORMS = [
    "{a} = {n}",
    "{a} = [{n}]",
    "{a} = np.arange(3) + {n}",
    "{a} = {{'key': [{n}]}}",
    "{a} = {b}",
    "{a} = {b} = [{n}]",
    "{a}, {b} = {b}, {a}",
    "{a} = ({b}, {c})",
    "{a} = [{b}]",
    "{a} = {b}[0]",
    "{a} = {b}[:2]",
    "{a} = {b}['key']",
    "{a} = {b} + {c}",
    "{a} += {b}",
    "{a} += [{n}]",
    "{a}.append({n})",
    "{a}[0].append({n})",
    "{a}[0] = {n}",
    "np.add({a}, {n}, out={a})",
    "{f} = {a}.append",
    "del {a}",
    "print({a})",
    "1 / 0",
    "import no_such_module as {a}",
    "from math import floor as {f}",
    "for {a} in range({n}): {b} = {a}",
    "for item in {a}: item.append({n})",
    "[{a} := i for i in range({n})]",
    "if {a}: {b} = {n}",
    "if True:\n    {a} = {n}\n    1 / 0\n    {b} = {n}",
    "try: {a}\nexcept NameError: {b} = {n}",
    "def {f}(x): return {a}",
    "def {f}(x): return x + {n}",
    "def {f}(x): return helper_{n}(x)",
    "def helper_{n}(x): return {a}",
    "def helper_{n}(x): {a}.append(x)",
    "def {f}(x): x.append({n})",
    "def {f}(x): {a}.append(x)",
    "def {f}(x):\n    global {a}\n    {a} = x",
    "def {f}(x, seen=[]):\n    seen.append(x)\n    return len(seen)",
    "def {f}(x, kept={a}): return kept",
    "def {f}(x, kept={a}): kept.append(x)",
    "def {f}(x): return lambda y: x.append(y)",
    "@functools.cache\ndef {f}(x): return [{n}]",
    "def {f}(x): return {f}.table",
    "{f}.table = [{n}]",
    "{f}.table.append({n})",
    "{a} = {f}.table",
    "{f} = lambda x: {a}",
    "{f} = {g}",
    "{f} = {g}({a})",
    "{a} = [{f}]",
    "{a}[0]({n})",
    "{f}({a})",
    "{f}({n})",
    "{f}({n}).append({n})",
    "{a} = {f}({b})",
    "class Box:\n    held = {a}\n    def put(self, x): self.held.append(x)",
    "Box().put({n})",
    "{a} = Box.held",
    "{a} = (i for i in range(9))",
    "{a} = next({b})",
    "np.random.seed({n})",
    "np.random.rand()",
    "{a} = np.random.randint(99)",
    "{f} = np.random.randint",
    "{a} = np.random.default_rng({n})",
    "{a} = {b}.integers(99)",
    "globals()['{a}'] = {n}",
    "exec('{a} = {n}')",
]
START = ["import functools", "import numpy as np", "np.random.seed(0)", "w = [0]", "x1 = [1]"]
DEFINED = ["answer = [2]", "y = w", "def p(x): return x", "def graded(x): return x1"]


def generated(seed):
    rng = random.Random(seed)
    forms = rng.sample(FORMS, 14)  # a few forms each, so that they meet often
    statements = START + DEFINED * (seed % 2)
    for _ in range(rng.randint(5, 30)):
        data = {key: rng.choice(["answer", "w", "x1", "y"]) for key in "abc"}
        functions = {key: rng.choice(["graded", "p", "q"]) for key in "fg"}
        statements.append(rng.choice(forms).format(n=rng.randint(1, 2), **data, **functions))
    return statements


def observed(statements):
    names = {}
    for statement in statements:
        with suppress(Exception):
            exec(statement, names)
    seen = []
    for action in (lambda: names["answer"], lambda: names["graded"](1)):
        np.random.seed(0)
        try:
            seen.append(repr(wire.plain(action())))
        except Exception:
            seen.append("fails")
    return seen


def program(statements):
    return Program([Cell(Place(n, 1), source) for n, source in enumerate(statements, 1)])


def needed(statements, names):
    compiled = [statement for _, statement in statements_of(program(statements), Showing())]
    return [statements[i] for i in sorted(Plan(compiled, names, {"kmeans_tools"}).needed)]


def test_the_plan_gives_the_values_of_running_everything():
    left_out = 0
    for seed in range(4_000):
        statements = generated(seed)
        kept = needed(statements, ["answer", "graded"])
        assert observed(kept) == observed(statements), "\n".join(statements)
        left_out += len(statements) - len(kept)
    assert left_out > 10_000  # or the plan would pass by running everything


@pytest.mark.parametrize("seed", range(60))
def test_the_sandbox_gives_the_values_of_running_everything(seed):
    statements = generated(seed)
    names = ["answer", "graded"]
    with closing(Notebook(program(statements), names, Settings(), Confinement())) as notebook:
        replies = [notebook.read("answer"), *notebook.call([Call("graded", wire.pack([1]))])]
    assert ["fails" if r.problem else repr(r.value) for r in replies] == observed(statements)


def test_demonstrations_are_left_out():
    answer = ["import numpy as np", "EPS = 1e-8", "def f(X): return np.sum(X) + EPS"]
    demonstrations = [
        "from kmeans_tools import report, four_blobs",
        "X = four_blobs()",
        "report(X, f(X))",
        "rng = np.random.default_rng(0)",
        "costs = [f(rng.normal(size=3)) for _ in range(10**9)]",
    ]
    assert needed(answer + demonstrations, ["f"]) == answer


@pytest.mark.parametrize(
    "answer",
    [
        "from mine import *",
        "from mine import f",
        "globals()['f'] = abs",
        "import functools\n@functools.cache\ndef f(X): return 1",
    ],
)
def test_the_lessons_own_cells_are_left_out_however_a_function_is_made(answer):
    statements = ["from kmeans_tools import report, four_blobs", "report(four_blobs(), f)"]
    assert statements[1] not in needed([*answer.split("\n", 1), *statements], ["f"])


def test_a_lessons_cell_runs_if_it_fills_a_table_that_an_answer_reads():
    statements = ["from kmeans_tools import report", "seen = []", "def f(x): seen.append(x)"]
    statements += ["report(f)", "answer = seen[0]"]
    assert needed(statements, ["f", "answer"]) == statements


def test_asking_whether_this_is_colab_needs_no_demonstration():
    statements = ["import sys", "COLAB = 'google.colab' in sys.modules", "x = slow()", "f = 1"]
    assert "x = slow()" not in needed(statements, ["f"])
