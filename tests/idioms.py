"""Seeded notebooks that wrap right answers in the things that people really write."""

import random
from textwrap import indent

from notebooks import as_bytes, code_cell

# For each question: its parameters, and some ways to work it out.
ANSWERS = {
    "kmeans_cost": (
        "X, labels, centers",
        [
            "result = float(((X - centers[labels]) ** 2).sum())",
            "result = np.sum(((x - centers[j]) ** 2).sum() for x, j in zip(X, labels))",
            "result = 0.0\nfor i in {bar}(range(len(X))):\n"
            "    result += float(np.sum((X[[i]] - centers[labels[i]]) ** 2, axis=1))",
            "gaps = (X - centers[labels]).ravel()\nresult = functools.reduce(add, gaps**2)",
        ],
    ),
    "standardize": (
        "X",
        [
            "spread = X.std(axis=0)\nresult = (X - X.mean(axis=0)) / np.where(spread, spread, 1)",
            "result = np.zeros_like(X)\nfor j in {bar}(range(X.shape[1])):\n"
            "    if np.ptp(X[:, j]):\n"
            "        result[:, j] = (X[:, j] - X[:, j].mean()) / X[:, j].std()",
        ],
    ),
    "random_points": (
        "X, k, rng",
        [
            "result = X[rng.choice(len(X), size=k, replace=False)]",
            "rows = []\nfor _ in {bar}(range(k)):\n"
            "    free = np.flatnonzero(~np.in1d(np.arange(len(X)), rows))\n"
            "    rows.append(int(rng.choice(free, size=1)))\nresult = X[rows]",
        ],
    ),
}
# Each with the cell that it needs above it.
PYPLOT = "import matplotlib.pyplot as plt"
BARS = [
    ("", ""),
    ("from tqdm import tqdm", "tqdm"),
    ("from tqdm.auto import tqdm as progress", "progress"),
    ("from tqdm import tqdm_notebook", "tqdm_notebook"),
    ("import tqdm.notebook as bars", "bars.tqdm"),
    ("from rich.progress import track", "list"),
]
EXTRAS = [
    ("", "print('shape', X.shape, end='\\r')"),
    (PYPLOT, "plt.scatter(X[:, 0], X[:, -1])\nplt.show()"),
    (PYPLOT, "fig, (a, b) = plt.subplots(1, 2)\na.hist(X[:, 0])\nb.plot(X[0])\nplt.close(fig)"),
    (PYPLOT, "plt.plot(X[:, 0])\nxs = np.linspace(*plt.xlim(), 5)\nplt.plot(xs)\nplt.close()"),
    (PYPLOT, "for row, colour in zip(X[:2], plt.cm.tab10.colors):\n    plt.plot(row, c=colour)"),
    (PYPLOT, "assert len(plt.cm.viridis(0.5)) == 4"),
    ("from matplotlib import colors", "assert colors.to_rgb('k') == (0, 0, 0)"),
    ("from matplotlib.pyplot import *", "scatter(X[:, 0], X[:, -1])\ntitle('data')\nclose()"),
    ("from pylab import plot, clf", "plot(X[:, 0])\nclf()"),
    ("%pylab inline --no-import-all", "plt.plot(X[:, 0])\nplt.close()"),
    ("import pandas as pd", "pd.DataFrame(X[:3]).plot(legend=False)"),
    ("import seaborn as sns", "sns.scatterplot(x=X[:3, 0], y=X[:3, -1])"),
    ("from IPython.display import display, HTML", "display(HTML('<b>working</b>'))"),
    ("from IPython import display as shown", "shown.clear_output(wait=True)"),
    ("import logging\nlog = logging.getLogger()", "log.info('%d rows', len(X))"),
    ("import time", "time.sleep(0.001)"),
    ("", "%time pass"),
    (f"{PYPLOT}\ndef draw(points):\n    plt.plot(points[:, 0])\n    plt.close()", "draw(X)"),
]
# The cells that hold an answer's definition. `{use}` is a call of it.
WRAPPERS = [
    ["{answer}"],
    ["%%time\n{answer}"],
    ["%%capture --no-stderr kept\n{answer}\nprint('done')"],
    ["%%prun -q -l 3\n{answer}"],
    ["%%time\n%%capture\n{answer}"],
    ["{answer}\n%timeit -n 1 -r 1 {use}"],
    ["{answer}\nvalue = %time {use}"],
    ["{answer}\n%prun -s cumulative -q {use}"],
    ["{answer}\n%cd Ann's work"],
    ["{answer}\n%no_such_magic"],
    ["{answer}\n{name}?"],
    ["!echo start\n{answer}"],
    ["%env MODE=test\n%precision 3\n%xmode Plain\n{answer}"],
    ["{wrong}", "{answer}"],
    ["{answer}", "raise SystemExit('old attempt below')\n{wrong}"],
    ["{answer}", "assert False, 'not this one'\n{wrong}"],
    ["{answer}\nprint(never_defined)\n{wrong}"],
    ["{answer}", "import matplotlib.pyplot as plt\nplt.plot([1], [1, 2])\n{wrong}"],
    ["{answer}", "%%timeit -n 1 -r 1\n{wrong}"],
    ["{answer}", "%%script false --no-raise-error\n{wrong}"],
    ["{answer}", "{wrong}\nprint('a' 'b' c)"],
    ["{answer}\nbest = {name}\n{name}", "del {name}", "{name} = _"],
    ["{answer}\n[{name}]", "{wrong}", "{name} = Out[max(Out)][0]"],
    ["import inspect\ndef told(f):\n    inspect.getsource(f)\n    return f", "@told\n{answer}"],
    ["import asyncio\nawait asyncio.sleep(0)\n{answer}"],
    ["%%writefile {name}_file.py\n{imports}\n{answer}", "from {name}_file import *"],
    ["%%writefile {name}_file.py\n{imports}\n{answer}", "%run {name}_file.py"],
    ["%%writefile {name}_file.py\n{answer}", "run -i {name}_file"],
    ["text = {answer!r}", "get_ipython().run_cell(text)"],
    ["try:\n    from numba import njit as fast\nexcept ImportError:\n    fast = 0", "{answer}"],
]
READINGS = [
    ["reading_1_elbow = 4"],
    ["2 + 2", "reading_1_elbow = _"],
    ["4", "5", "reading_1_elbow = __"],
    ["# 4", "1 + 3", "reading_1_elbow = eval(_i)"],
    ["reading_1_elbow = %time 2 * 2"],
    ["%%capture text\nprint(4)", "reading_1_elbow = int(text.stdout)"],
    ["timing = %timeit -o -q -n 4 -r 1 pass", "reading_1_elbow = timing.loops"],
    ["%env K=4", "import os\nreading_1_elbow = int(os.environ['K'])"],
    [f"{PYPLOT}\ncounts = plt.hist([1, 1, 1, 1], bins=1)[0]", "reading_1_elbow = counts[0]"],
    [f"{PYPLOT}\nplt.plot([4])\nreading_1_elbow = plt.gca().lines[-1].get_ydata()[0]"],
    ["from tqdm import tqdm\nbar = tqdm(total=9)\nbar.update(4)", "reading_1_elbow = bar.n"],
    ["reading_1_elbow = 4\n1 / 0\nreading_1_elbow = 3"],
    ["ks = [4]\nks.index(9)\nks[0] = 3", "reading_1_elbow = ks[0]"],
    ["out = !echo 4", "reading_1_elbow = int(out[0])"],
]
NOISE = [
    "%matplotlib inline",
    "%config InlineBackend.figure_format = 'retina'",
    "%load_ext autoreload\n%autoreload 2",
    "%%bash\necho hello",
    "%%html\n<b>hello</b>",
    "pwd",
    "%whos",
    "import no_such_library",
    "data = np.loadtxt('not_handed_in.csv')",
    "from numpy import *",
    "import warnings\nwarnings.filterwarnings('ignore')",
    "np.random.seed(0)\nX = np.random.rand(20, 2)\nX.shape",
]
# These need Python 3.12, so only a kernel of that age is asked about them.
NEWER_EXTRAS = [
    ("", "note = {'n': len(X)}\nprint(f'{note['n']} rows')"),
    ("import itertools", "assert list(itertools.batched('ab', 2)) == [('a', 'b')]"),
    ("import math", "assert math.sumprod([1], [2]) == 2"),
    ("type Rows = np.ndarray\ndef same[T](x: T) -> T:\n    return x", "X = same(X)"),
]
IMPORTS = "import functools\nfrom operator import add\nimport numpy as np"
ARGUMENTS = {
    "kmeans_cost": "np.eye(2), np.arange(2), np.ones((2, 2))",
    "standardize": "np.eye(2)",
    "random_points": "np.eye(2), 1, np.random.default_rng(0)",
}


def cells_for(seed, newer_python=False):
    rng = random.Random(seed)
    groups = [rng.choice(READINGS), *([noise] for noise in rng.sample(NOISE, 2))]
    for name, (parameters, bodies) in ANSWERS.items():
        bar_import, bar = rng.choice(BARS)
        extras = rng.sample(EXTRAS + NEWER_EXTRAS * newer_python, rng.randint(0, 2))
        lines = [*(code for _, code in extras), rng.choice(bodies).format(bar=bar), "return result"]
        imports = [bar_import, *(cell for cell, _ in extras)]
        parts = {
            "name": name,
            "answer": f"def {name}({parameters}):\n" + indent("\n".join(lines), "    "),
            "wrong": f"def {name}({parameters}):\n    return X[:0]",
            "use": f"{name}({ARGUMENTS[name]})",
            "imports": "\n".join([IMPORTS, *(cell for cell in imports if cell[:1] != "%")]),
        }
        groups.append([*filter(None, imports), *(c.format(**parts) for c in rng.choice(WRAPPERS))])
    rng.shuffle(groups)
    return [IMPORTS, *(cell for group in groups for cell in group)]


def notebook_of(cells):
    return as_bytes({"cells": [code_cell(source) for source in cells]})
