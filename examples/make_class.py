"""Writes `examples/class/` from the template: `python -m examples.make_class`."""

from pathlib import Path

from kgrade.solutions.catalog import mistaken_answers, right_answers
from tests.notebooks import blank, filled, reference_cells

FOLDER = Path(__file__).with_name("class")
FUNCTIONS = [name for name in reference_cells() if not name.startswith("reading_")]


def with_mistakes(cells=None, **names):
    mistaken = {question: mistaken_answers(question)[name] for question, name in names.items()}
    return filled(mistaken | (cells or {}))


def example_class():
    """Each notebook is named for what it shows."""
    return {
        "all_right": filled(),
        "right_in_other_ways": filled({q: list(right_answers(q).values())[1] for q in FUNCTIONS}),
        "side_rules_missed": with_mistakes(
            silhouette_point="lone_point_scores_one",
            standardize="constant_column_unguarded",
            lloyd="empty_cluster_is_nan",
        ),
        "common_mistakes": with_mistakes(
            {"reading_3": "reading_3_elbows = [2, 4]\nreading_3_pick = 4"},
            kmeans_cost="distances_not_squared",
            silhouette_point="point_counts_itself",
            kmeans_plus_plus="weight_is_distance",
        ),
        "random_starts_wrong": with_mistakes(
            random_partition="global_generator",
            random_points="with_replacement",
            kmeans_plus_plus="weight_is_distance",
            lloyd="empty_cluster_is_nan",
        ),
        "small_slips": with_mistakes(
            silhouette_point="lone_point_scores_one",
            standardize="sample_deviation",
            restarts_needed="rounded_to_nearest",
            lloyd="empty_cluster_is_nan",
        ),
        "part_1_only": filled(dict.fromkeys([*FUNCTIONS[6:], "reading_8"]), explanations={}),
        "untouched": blank(),
        "syntax_error": filled({"standardize": "def standardize(X)\n    return X - X.mean(0)"}),
        "endless_loop": filled(
            {
                "restarts_needed": "def restarts_needed(p, confidence=0.99):\n"
                "    r = 1\n"
                "    while (1 - p) ** r < confidence:\n"
                "        r += 1\n"
                "    return r"
            }
        ),
        "borrowed_from_sklearn": filled(
            {"mean_silhouette": "def mean_silhouette(X, y):\n    return silhouette_score(X, y)"}
        ),
        "upload_cut_short": filled()[:2_000],
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, notebook in example_class().items():
        (FOLDER / f"{name}.ipynb").write_bytes(notebook)
