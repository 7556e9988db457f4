"""Stored formats, folder names and fingerprints."""

import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from grading_runs import install_copy
from made_up_results import made_up

from kgrade.batch import fingerprint
from kgrade.batch.fingerprint import code_digest, settings_digest
from kgrade.batch.job import Reply, result_of
from kgrade.batch.libraries import libraries_digest
from kgrade.batch.register import enrol, folder_name, read_register
from kgrade.errors import UserError
from kgrade.intake.downloads import Entry
from kgrade.lesson.source import load_lesson
from kgrade.results import store
from kgrade.results.roster import Student
from kgrade.settings import Limits, Settings

FORMAT_1 = Path(__file__).parent / "format_1"


def test_a_folder_of_format_1_opens():
    (row,) = store.read_roster(FORMAT_1).rows
    assert (row.student.id, row.student.name, row.marks.total) == ("007", "Zoë Example", 8)
    assert row.marks.changes[0].reason == "Only a typo"
    record = store.read_record(FORMAT_1, row.folder)
    assert record.result.questions[0].rules[1].picture.focus == 0
    assert read_register(FORMAT_1).members[0].upload == record.fingerprint.upload


def test_a_roster_that_is_absent_or_newer_is_refused(tmp_path):
    with pytest.raises(UserError, match="no readable class.json"):
        store.read_roster(tmp_path)
    (tmp_path / "class.json").write_text('{"format": 99, "people": {}}')
    with pytest.raises(UserError, match="newer kgrade"):
        store.read_roster(tmp_path)


def test_a_record_comes_back_as_it_was_written(tmp_path):
    store.student_folder(tmp_path, "ada").mkdir(parents=True)
    result = made_up(["lloyd"])
    store.write_record(tmp_path, "ada", store.Fingerprint("u", "t", "s"), result)
    assert store.read_record(tmp_path, "ada").result == result


def test_a_write_that_fails_midway_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(UserError, match="No space"), store.atomic_file(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("name", ["007", "Zoë O'Neil (2)", "a.b+c@example.edu", "王伟", "a~2"])
def test_an_ordinary_id_is_its_own_folder(name):
    assert folder_name(name, set()) == name


def test_any_ids_get_folders_that_are_safe_and_apart(tmp_path):
    rng = random.Random(0)
    pieces = ["a", "A", "é", "e\u0301", ".", "..", "/", "\\", " ", "\n", "con", ":", "王" * 90]
    ids = {"".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(600)}
    members, _ = enrol({}, [(Entry(Student(each), []), "") for each in ids])
    folders = [member.folder for member in members]
    assert len({name.replace("e\u0301", "é").lower() for name in folders}) == len(ids)
    for name in folders:
        (tmp_path / name).mkdir()
        assert not name.startswith(".") and not name.endswith((".", " ")) and name != "con"
    assert len(list(tmp_path.iterdir())) == len(ids)


def test_the_code_digest_follows_the_tests_but_not_the_pages_or_the_install(tmp_path):
    install_copy(tmp_path)

    def digest_after_editing(name):
        with (tmp_path / "kgrade" / name).open("a") as file:
            file.write("\n")
        script = "from kgrade.batch.fingerprint import code_digest; print(code_digest())"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    first = digest_after_editing("reports/feedback.py")
    assert first.strip() == code_digest()
    deciding = [
        "hidden/test_new.py",
        "assignment/lesson.md",
        "solutions/reference.py",
        "grading.py",
    ]
    assert len({first, *map(digest_after_editing, deciding)}) == 1 + len(deciding)


def test_the_code_digest_follows_pythons_minor_version(monkeypatch):
    digests = []
    for version in [(3, 12, 1), (3, 12, 9), (3, 13, 1)]:
        monkeypatch.setattr(fingerprint, "sys", SimpleNamespace(version_info=version))
        digests.append(code_digest())
    assert digests[0] == digests[1] != digests[2]


def test_a_result_from_a_worker_with_other_libraries_is_no_mark():
    result, lesson = made_up(imports=["yaml"]), load_lesson()
    for libraries, status in [(libraries_digest(["yaml"]), "graded"), ("", "grader_fault")]:
        assert result_of(msgspec.json.encode(Reply(result, libraries)), lesson).status == status


def test_each_setting_that_decides_results_changes_the_digest():
    changes = [{}, {"seed": 1}, {"off": ("lloyd",)}, {"points": {"lloyd": 1}}]
    changes.append({"limits": Limits(call_seconds=9)})
    all_settings = [Settings(seed=3), *(Settings.with_options(**each) for each in changes)]
    assert len({settings_digest(each, True) for each in all_settings}) == len(all_settings)
    assert settings_digest(Settings(), True) == settings_digest(Settings.with_options(), True)
