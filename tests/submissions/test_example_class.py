"""The committed example class."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_it_is_made_from_todays_template(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    made = runpy.run_path(str(ROOT / "examples" / "make_class.py"))["example_class"]()
    committed = {path.stem: path.read_bytes() for path in (ROOT / "examples/class").glob("*.ipynb")}
    assert committed.keys() == made.keys()
    assert [name for name in made if committed[name] != made[name]] == [], "run `make template`"
