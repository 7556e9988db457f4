"""Whether student code is confined, and from what."""

from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct


class Confinement(Struct, frozen=True):
    enabled: bool = True
    private: tuple[str, ...] = ()  # the uploads and the results, besides our own source

    @property
    def private_paths(self) -> list[Path]:
        return [Path(path).absolute() for path in self.private]


def our_folders() -> list[Path]:
    """Where the tests and the answers are. In a checkout these are three separate folders."""
    specs = map(find_spec, ("kgrade", "kgrade.solutions", "kgrade.assignment"))
    return [Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin]
