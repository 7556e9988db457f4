"""`otter_config.json`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kgrade.cli import main
from kgrade.settings import PLUGIN, Options, Settings, load_settings


def test_the_committed_file_spells_out_the_defaults():
    committed = load_settings(Path(__file__).parents[2] / "otter_config.json")
    assert committed == Settings(plugins=[{PLUGIN: Options()}])


def ours(**options):
    return json.dumps({"plugins": [{PLUGIN: options}]})


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"assignment_name": "x"}', "assignment_name"),
        ('{"score_threshold": 70}', "score_threshold"),
        ('{"plugins": ["other.Plugin"]}', "other.Plugin"),
        ('{\n"seed": 1,\n"show_hidden" true}', "line 3"),
        ('{"seed": 1, "seed": 2}', "seed"),
        ('{"points_possible": NaN}', "points_possible"),
        (ours(limits={"call_second": 1}), "call_second"),
        (ours(points={"kmeans_cots": 1}), "kmeans_cots"),
        (ours(points={"lloyd": -1}), "points"),
        (ours(off=["loyd"]), "loyd"),
    ],
)
def test_a_wrong_setting_gets_one_line_that_names_it(tmp_path, text, named):
    (tmp_path / "c.json").write_text(text)
    arguments = ["build", "--out", f"{tmp_path}/dist", "--config", f"{tmp_path}/c.json"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert named in result.output and result.output.count("\n") == 1
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    (tmp_path / "c.json").write_text('{\r\n"seed": 3}', encoding)
    assert load_settings(tmp_path / "c.json").seed == 3
