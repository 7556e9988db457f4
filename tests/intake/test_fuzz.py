"""Whatever the bytes, each reader gives a result or a refusal."""

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from notebooks import as_bytes, code_cell, zipped

from kgrade.intake.files import Upload
from kgrade.intake.submission import read_submission
from kgrade.lesson.source import load_lesson
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import (
    Ask,
    Cell,
    FromSandbox,
    Loaded,
    Origin,
    Place,
    Problem,
    Program,
    Reply,
)
from kgrade.sandbox.inside.plan import Plan
from kgrade.sandbox.inside.statements import showing_of, statements_of
from kgrade.sandbox.process import Stopped, decode

ANSWER = "def kmeans_cost(X, labels, centers):\n    return 1\n"
NOTEBOOK = as_bytes({"cells": [code_cell(ANSWER)], "nbformat": 4})
KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type", "outputs"])
JSON = st.recursive(
    st.none() | st.floats() | st.text(max_size=5) | st.sampled_from(["code", ANSWER, "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)
MESSAGES = [
    Reply([np.eye(2), 1.5, "text", wire.Opaque("x")], None, b"\x90"),
    Reply(None, Problem("error", "text", Place(1, 2))),
    Loaded([Problem("syntax", "text")], {"f": Origin(Place(1, 1), None, None)}, False),
    Ask("f", [np.arange(3), wire.Rng(1)], {"i": 0}),
]
TOKENS = ["%%time", "%run ", "%", "!", "?", "def f(", ")", ":", "\n", "    ", '"""', "'", "x", "="]
TOKENS += ["______", "...", "\\", "\0", "await ", "return ", "%%writefile ", "@", "get_ipython()"]


def fuzzed(test):
    return seed(0)(settings(max_examples=400, deadline=None, database=None)(test))


@st.composite
def damaged(draw, *originals):
    data = bytearray(draw(st.sampled_from(originals)))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data)


def assert_read_or_refused(name, data):
    submission = read_submission(Upload({name: data}), load_lesson())
    assert submission.program or (submission.notes and submission.flags)
    wire.pack([submission.program, submission.notes, submission.explanations])
    return submission


@fuzzed
@given(st.sampled_from(["a.ipynb", "a.py", "a"]), damaged(NOTEBOOK, ANSWER.encode()) | st.binary())
def test_damaged_documents(name, data):
    assert_read_or_refused(name, data)


@fuzzed
@given(st.dictionaries(KEYS, JSON))
def test_notebooks_of_any_shape(root):
    assert_read_or_refused("a.ipynb", json.dumps(root).encode())


@fuzzed
@given(damaged(zipped({"a/b.ipynb": NOTEBOOK}), zipped({"in.zip": zipped({"a.py": ANSWER})})))
def test_damaged_archives(data):
    assert_read_or_refused("a.zip", data)


@fuzzed
@given(st.lists(st.sampled_from(TOKENS)).map("".join), st.integers(0, 1))
def test_any_text_as_code(source, cell):
    cells = [Cell(Place(cell, 1), source)]
    statements = [each for _, each in statements_of(Program(cells), showing_of(cells, set()))]
    assert all(statement.code or statement.error for statement in statements)
    assert Plan(statements, ["f"], set()).needed <= set(range(len(statements)))


@fuzzed
@given(damaged(*map(wire.pack, MESSAGES)) | st.binary())
def test_damaged_replies(data):
    try:
        assert isinstance(decode(data), FromSandbox)
    except Stopped as stop:
        assert stop.problem.kind == "crash"


@pytest.mark.parametrize(
    "value",
    [
        b"\xdd\xff\xff\xff\xff",  # a list of four billion items
        b"\x91" * 500_000 + b"\x00",
        b"\xc7\x0a\x01f\x02\xff\xff\xff\xff\x00\x00\x00\x00",  # four billion empty rows
    ],
    ids=["long", "deep", "wide"],
)
def test_replies_that_claim_a_vast_size(value):
    with pytest.raises(Stopped):
        decode(b"\x94\xa5Reply" + value + b"\xc0\xc4\x00")


VAST = {
    "deep.ipynb": lambda: b'{"cells":' + b"[" * 500_000,
    "wide.ipynb": lambda: b'{"cells":[' + b"[]," * 5_000_000 + b"[]]}",
    "cells.ipynb": lambda: b'{"cells":[' + b"{}," * 100_000 + b"{}]}",
    "long.py": lambda: b"x = 1\n" * 1_000_000,
    "quotes.py": lambda: b'"""\n' * 200_000,
    "comments.py": lambda: b"# %%\n" * 190_000,
    "line.py": lambda: b"import " * 140_000,
    "bomb.zip": lambda: zipped({"a.ipynb": bytes(200 * 2**20)}),
}


@pytest.mark.parametrize("name", VAST)
def test_vast_input_is_refused_in_little_memory(name):
    data = VAST[name]()
    tracemalloc.start()
    try:
        assert assert_read_or_refused(name, data).program is None
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()
