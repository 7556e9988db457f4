"""On PYTHONPATH, this replaces the judge in every process, so that a class grades in no time.

An upload is then a few words, which say what happens to it. Each grading is logged.
"""

import os
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace


def grade_upload(upload, settings, confinement, shortcuts=True):
    from made_up_results import hostile, made_up, varied

    from kgrade.lesson.source import load_lesson
    from kgrade.results.record import QuestionResult
    from kgrade.results.ungraded import fault

    lesson = load_lesson(settings.options)
    words = b" ".join(upload.files.values()).decode().split()
    log = Path(os.environ["JUDGE_LOG"])
    with log.open("a") as file:
        print(words[0], os.getpid(), os.getppid(), os.environ["OMP_NUM_THREADS"], file=file)
    is_first_time = log.read_text().split().count(words[0]) == 1
    if "die" in words or ("die-once" in words and is_first_time):
        os.kill(os.getpid(), signal.SIGKILL)
    if "fault-once" in words and is_first_time:
        return fault("The judge tripped.", lesson)
    if "hang-once" in words and is_first_time:
        time.sleep(600)
    if "slow" in words:
        time.sleep(0.1)
    if "surrogate" in words:
        return made_up(notes=["\ud800"])
    if "nan" in words:
        return made_up(questions=[QuestionResult("lloyd", "", float("nan"), 9, "wrong")])
    if "hostile" in words:
        return hostile()
    if "varied" in words:
        return varied(words[0], lesson)
    # A file beside the log stands for the tests: each of its words is a question that they fail.
    tests = log.with_name("failing.txt")
    wrong = words + (tests.read_text().split() if tests.exists() else [])
    flags = [word.removeprefix("flag:") for word in wrong if word.startswith("flag:")]
    return made_up(
        [] if "shortcut" in words and not shortcuts else wrong,
        lesson,
        status="review" if flags else "graded",
        flags=flags,
        imports=[word.removeprefix("import:") for word in words if word.startswith("import:")],
    )


def require_confinement(confinement, memory_mb):
    from kgrade.errors import UserError

    if confinement.enabled and "NO_SANDBOX" in os.environ:
        raise UserError(f"Student code could read {' and '.join(confinement.private)}.")


sys.modules["kgrade.grading"] = SimpleNamespace(grade_upload=grade_upload)
sys.modules["kgrade.sandbox.probe"] = SimpleNamespace(require_confinement=require_confinement)
