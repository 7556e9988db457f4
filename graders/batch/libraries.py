"""The installed libraries behind an upload's imports. A change in them can change its marks."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from kgrade.batch.fingerprint import digest


def libraries_digest(imports: Iterable[str]) -> str:
    """Covers the distributions that provide these modules, and all that those require."""
    modules = frozenset(imports) - sys.stdlib_module_names
    versions = sorted({pair for module in modules for pair in _behind(module)})
    return digest(versions) if versions else ""


@cache
def _providers() -> Mapping[str, list[str]]:
    return packages_distributions()


@cache
def _behind(module: str) -> set[tuple[str, str]]:
    """Each distribution's name and version."""
    waiting = [(canonicalize_name(name), "") for name in _providers().get(module, ())]
    needed = set(waiting)
    while waiting:
        name, extra = waiting.pop()
        for requirement in _installed(name)[1]:
            if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
                own = canonicalize_name(requirement.name)
                found = {(own, each) for each in ("", *requirement.extras)} - needed
                needed |= found
                waiting += found
    return {(name, _installed(name)[0]) for name, _ in needed}


@cache
def _installed(name: str) -> tuple[str, list[Requirement]]:
    """The version, or "" if it is not installed, and what it requires."""
    try:
        found = distribution(name)
    except PackageNotFoundError:
        return "", []
    requirements = []
    for line in found.requires or ():
        with suppress(InvalidRequirement):  # old packages have lines that no longer parse
            requirements.append(Requirement(line))
    return found.version, requirements
