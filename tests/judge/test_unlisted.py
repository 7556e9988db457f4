import re
import runpy
from pathlib import Path

import pytest

from kgrade.settings import Settings
from kgrade.validation.answers import Answer, judge_answer, wrong_diagnosis, wrong_mark

UNLISTED = runpy.run_path(str(Path(__file__).with_name("unlisted_answers.py")))
ANSWERS = [("nothing", "", source) for source in UNLISTED["RIGHT"]] + UNLISTED["WRONG"]


@pytest.mark.parametrize(("breaks", "mistake", "source"), ANSWERS, ids=range(len(ANSWERS)))
def test_mark_and_diagnosis(breaks, mistake, source):
    question = re.search(r"def (\w+)", source)[1]
    answer = Answer(question, "", f"import math\nimport numpy as np\n{source}", breaks, mistake)
    result = judge_answer(answer, 0, Settings())
    assert not wrong_mark(answer, result), source
    assert not wrong_diagnosis(answer, result), source
