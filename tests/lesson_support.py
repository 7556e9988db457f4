"""What the tests of the notebook and of the live page share."""

import ast
import html
import inspect
import re
from pathlib import Path

from kgrade import hidden
from kgrade.lesson.source import load_lesson
from kgrade.lesson.template import template_cells
from kgrade.solutions import reference
from kgrade.solutions.readings import ANSWERS, EXPLANATIONS

BLANK = "______"
SKELETONS = {cell.question: cell.source for cell in template_cells(load_lesson()) if cell.question}

# What a student who follows the hints would write in each blank.
FILLINGS = {
    "kmeans_cost": ["centers[labels]", "np.sum((X - assigned) ** 2)"],
    "silhouette_point": [
        "np.linalg.norm(X - X[i], axis=1)",
        "own.sum() == 1",
        "distances[own].sum() / (own.sum() - 1)",
        "min(distances[labels == j].mean() for j in others)",
        "(b - a) / max(a, b) if max(a, b) > 0 else 0.0",
    ],
    "mean_silhouette": [
        "[silhouette_point(X, labels, i) for i in range(len(X))]",
        "np.mean(scores)",
    ],
    "standardize": [
        "X.mean(axis=0)",
        "X.std(axis=0)",
        "(X - means) / np.where(spreads > 0, spreads, 1)",
    ],
    "success_rate": ["(1 + tolerance) * best", "np.mean(costs <= limit)"],
    "restarts_needed": ["p == 1", "math.log(1 - confidence) / math.log(1 - p)", "math.ceil(exact)"],
    "random_partition": ["rng.integers(k, size=len(X))"],
    "random_points": ["rng.choice(len(X), k, replace=False)", "X[rows]"],
    "kmeans_plus_plus": [
        "rng.integers(len(X))",
        "np.min([((X - X[c]) ** 2).sum(axis=1) for c in chosen], axis=0)",
        "rng.choice(len(X), p=weights / weights.sum())",
    ],
    "lloyd": [
        "np.linalg.norm(X[:, None] - centers, axis=2).argmin(axis=1)",
        "len(members) > 0",
        "members.mean(axis=0)",
        "np.array_equal(previous, labels)",
    ],
    "prob_no_empty_cluster": ["(-1) ** j * math.comb(k, j) * ((k - j) / k) ** n"],
    "prob_one_seed_per_group": ["(groups - drawn) * size", "groups * size - drawn"],
}


def filled_skeleton(question, leave=None):
    """The skeleton with its blanks filled, except for the one at index `leave`."""
    first, *rest = SKELETONS[question].split(BLANK)
    fillings = [BLANK if n == leave else text for n, text in enumerate(FILLINGS[question])]
    return first + "".join(filling + text for filling, text in zip(fillings, rest, strict=True))


def secrets_in(folder):
    """The pieces of solutions, hidden tests and readings' answers that a folder's files hold."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".png"]
    text = _squeezed(html.unescape(" ".join(path.read_text("utf-8") for path in files)))
    skeletons = _squeezed(" ".join(SKELETONS.values()))
    code = [filling for fillings in FILLINGS.values() for filling in fillings]
    for question in FILLINGS:
        tree = ast.parse(inspect.getsource(getattr(reference, question)))
        statements = (n for n in ast.walk(tree) if isinstance(n, ast.Assign | ast.Return))
        code += [ast.unparse(statement.value) for statement in statements]
    secrets = [s for s in code if len(s) > 20 and _squeezed(s) not in skeletons]
    secrets += [f"{name} = {value}" for name, value in ANSWERS.items()]
    secrets += [explanation[:60] for explanation in EXPLANATIONS.values()]
    for path in Path(hidden.__file__).parent.glob("*.py"):
        secrets += re.findall(r"def (test_\w+)", path.read_text("utf-8"))
    return [secret for secret in secrets if _squeezed(secret) in text]


def _squeezed(text):
    """Without what quoting as JSON or reformatting would change."""
    return re.sub(r"""[\s"'\\]""", "", text)
