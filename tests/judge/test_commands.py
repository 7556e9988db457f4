"""`kgrade validate`, and the hidden tests under plain pytest."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from notebooks import filled

import kgrade.hidden
from kgrade.cli import main
from kgrade.judge.rules import discover
from kgrade.lesson.source import Question, load_lesson
from kgrade.settings import Settings
from kgrade.solutions.catalog import mistaken_answers
from kgrade.validation.mutants import mutants_of
from kgrade.validation.mutation import mutate
from kgrade.validation.proof import missing_parts, prove


def test_pytest_shows_a_counterexample_for_one_notebook(tmp_path):
    answer = mistaken_answers("standardize")["constant_column_unguarded"]
    (tmp_path / "x.ipynb").write_bytes(filled({"standardize": answer}))
    folder = Path(kgrade.hidden.__file__).parent
    command = [sys.executable, "-m", "pytest", folder, "--notebook", "x.ipynb"]
    run = subprocess.run(
        [*command, "-p", "no:cacheprovider"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 1 and " 1 failed, " in run.stdout, run.stdout
    assert "standardize(X)\n\nexpected: [[0, 0]]\ngot:      [[nan, nan]]" in run.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["x.ipynb"]


def test_validate_prints_a_table():
    result = CliRunner().invoke(main, ["validate", "prob_one_seed_per_group", "--jobs", "1"])
    assert result.exit_code == 0, result.output
    assert "prob_one_seed_per_group" in result.output and "Nothing broke" in result.output


@pytest.fixture
def without_side_rules(monkeypatch):
    question = discover()["success_rate"]
    monkeypatch.setattr(question, "rules", [r for r in question.rules if r.kind != "side"])


def test_validate_says_what_a_deleted_test_lets_through(without_side_rules):
    failures = prove(["success_rate"], range(1), False, Settings(), map).failures
    assert failures[0].startswith("success_rate: limit_excluded earns 100%")


def test_mutation_finds_what_a_deleted_test_lets_through(without_side_rules):
    failures = mutate(["success_rate"], 40, range(1), map).failures
    assert failures and all("earns full marks" in failure for failure in failures)


def test_a_new_question_is_told_what_it_lacks():
    lesson = load_lesson()
    assert missing_parts(lesson) == []
    grown = replace(lesson, questions=[*lesson.questions, Question("new", "", 1, ("new",))])
    assert [gap.split(":")[0] for gap in missing_parts(grown)] == ["new", "new"]


def test_mutants_cover_axes_comparisons_bounds_and_statements():
    mutants = "\n".join(mutants_of("y = x[:n].sum(axis=0) <= 1"))
    for expected in ("axis=1", "sum()", "mean(", "< 1", ":n - 1", "<= 2", "pass"):
        assert expected in mutants
