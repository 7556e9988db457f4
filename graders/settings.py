"""`otter_config.json`, validated."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from kgrade.errors import UserError
from kgrade.results.late import LatePolicy

CONFIG_NAME = "otter_config.json"
PLUGIN = "kgrade.otter_plugin.Plugin"

Points = Annotated[float, Meta(ge=0, le=1e6)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Seed = Annotated[int, Meta(ge=0, lt=2**32)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """What student code may use. Seconds are CPU seconds, except for the deadline."""

    call_seconds: Seconds = 3
    question_seconds: Seconds = 30
    statement_seconds: Seconds = 5
    notebook_seconds: Seconds = 40
    memory_mb: Annotated[int, Meta(ge=100, le=1_000_000)] = 300
    deadline_seconds: Seconds = 540


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings under the plugin's entry."""

    points: dict[str, Points] = {}
    off: tuple[str, ...] = ()
    explanation_points: Points = 0
    show_at_once: bool = False
    seed: Seed = 0
    limits: Limits = Limits()
    late: LatePolicy | None = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The whole file: the keys of Otter's that we honour, and our plugin's entry."""

    points_possible: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    score_threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    show_hidden: bool = True
    show_stdout: bool = False
    seed: Seed | None = None
    plugins: Annotated[list[str | dict[str, Options]], Meta(max_length=1)] = []

    def __post_init__(self) -> None:
        for entry in self.plugins:
            names = [entry] if isinstance(entry, str) else list(entry)
            if names != [PLUGIN]:
                raise ValueError(f"the only plugin is `{PLUGIN}`, not {names}")

    @classmethod
    def with_options(cls, **options: Any) -> "Settings":
        return cls(plugins=[{PLUGIN: Options(**options)}])

    @property
    def options(self) -> Options:
        entry = self.plugins[0] if self.plugins else PLUGIN
        return Options() if isinstance(entry, str) else entry[PLUGIN]

    @property
    def spelt_out(self) -> "Settings":
        """With the plugin's entry in full, so that two files that mean the same are equal."""
        return replace(self, plugins=[{PLUGIN: self.options}])


def load_settings(path: Path | None) -> Settings:
    """The defaults, if there is no file."""
    if path is None:
        return Settings()
    try:
        return msgspec.convert(
            json.loads(path.read_bytes(), object_pairs_hook=_once_each), Settings
        )
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', error)}") from error


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets the last of two equal keys win, which would silently drop a setting."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"`{key}` is given more than once")
    return dict(pairs)
