"""Writes a right notebook and the worst ones: `python -m benchmarks.worst_notebooks FOLDER`."""

import sys
from itertools import cycle
from pathlib import Path

from benchmarks.made_up_class import FUNCTIONS
from tests.notebooks import as_bytes, code_cell, filled, filled_json

HANG = "while True: pass"
EAT = "kept = []\n    while True: kept.append(np.ones(10**6))"
EAT_BESIDE_LIBRARIES = f"import pandas, scipy.stats, sklearn\n    {EAT}"
EAT_IN_BOTH_RUNS = f"import seaborn\n    seaborn.histplot([1])\n    {EAT_BESIDE_LIBRARIES}"
FROM_A_PLOT = """def kmeans_cost(X, labels, centers):
    (line,) = plt.plot(((X - centers[labels]) ** 2).sum(axis=1))
    return line.get_ydata().sum()"""


def every_function(*bodies):
    pairs = zip(FUNCTIONS, cycle(bodies))
    return filled({name: f"def {name}(*arguments):\n    {body}" for name, body in pairs})


def with_stored_plots(megabytes):
    plot = dict(output_type="display_data", metadata={}, data={"image/png": "iVBO" * 250_000})
    notebook = filled_json()
    notebook["cells"].append(code_cell("") | {"outputs": [plot] * megabytes})
    return as_bytes(notebook)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, notebook in {
        "all_right": filled(),
        "all_right_in_95_mb": with_stored_plots(95),
        "all_right_from_a_plot": filled({"kmeans_cost": FROM_A_PLOT}),
        "every_function_eats_memory": every_function(EAT_IN_BOTH_RUNS),
        "every_function_hangs": every_function(HANG),
    }.items():
        (folder / f"{name}.ipynb").write_bytes(notebook)
