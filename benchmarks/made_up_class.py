"""A class of filled-in templates, one answer in six faulty and no two function bodies alike."""

import ast
import random
from functools import cache

from kgrade.solutions.catalog import mistaken_answers, right_answers
from tests.notebooks import filled, reference_cells

FUNCTIONS = [name for name in reference_cells() if not name.startswith("reading_")]
FAULTY = 1 / 6


@cache
def answers(question, faulty):
    return list((mistaken_answers if faulty else right_answers)(question).values())


def in_own_words(source, student):
    """Each function gains a line of its own, so that no text or bytecode can be cached."""
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.parse(f"student_{student} = {student}").body[0])
    return ast.unparse(tree)


def made_up_notebook(student, seed=0, overrides=None):
    rng = random.Random(f"{seed} {student}")
    cells = {
        question: in_own_words(rng.choice(answers(question, rng.random() < FAULTY)), student)
        for question in FUNCTIONS
    }
    return filled(cells | (overrides or {}))


def write_class(folder, size, seed=0, loops_every=0):
    folder.mkdir(parents=True)
    endless = {"lloyd": "def lloyd(X, centers, max_iter=300):\n    while True: pass"}
    for student in range(size):
        loops = loops_every and student % loops_every == 0
        notebook = made_up_notebook(student, seed, endless if loops else None)
        (folder / f"s{student:04}.ipynb").write_bytes(notebook)
