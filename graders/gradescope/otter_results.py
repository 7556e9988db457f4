"""Our results as the object that `otter run` and `otter grade` expect."""

from functools import partial
from pathlib import Path
from pickle import dumps
from typing import Any

from otter.test_files import GradingResults, TestCase
from otter.test_files.abstract_test import TestCaseResult
from otter.test_files.ok_test import OKTestFile


def fill(otter: GradingResults, results: dict[str, Any]) -> None:
    """Only Otter's own classes are used, since its caller may not have kgrade."""
    scored = [test for test in results["tests"] if "max_score" in test]
    if "score" not in results:  # a fault of ours
        vars(otter).update(vars(GradingResults.without_results(Exception(results["output"]))))
    else:
        vars(otter).update(vars(GradingResults([_test_file(test) for test in scored])))
    # Otter's own conversion would drop the visibility rules, the flags and any late penalty.
    otter.to_gradescope_dict = partial(next, iter([results]))


def _test_file(test: dict[str, Any]) -> OKTestFile:
    case = TestCase(test["name"], "", True, test["max_score"], None, None)
    file = OKTestFile(test["name"], test["name"], [case], all_or_nothing=False)
    passed = test["score"] >= test["max_score"]
    file.test_case_results = [TestCaseResult(case, test["output"], passed)]
    file.update_score(test["score"])
    return file


def write_pickle(results: dict[str, Any], path: Path) -> None:
    otter = GradingResults([])
    fill(otter, results)
    path.write_bytes(dumps(otter))
