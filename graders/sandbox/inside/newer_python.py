"""Students write for Colab's Python and the live page's, which may both be newer than this one."""

import __future__

import ast
import itertools
import math
import re
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from .older_syntax import respelt

STUDENTS_VERSIONS = ((3, 12), (3, 14))  # on Colab, and on the live page
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag  # from 3.14, none is evaluated

# A quick look, as LibCST takes longer to import than a notebook takes to grade.
_MAY_BE_NEWER = re.compile(
    r"""(?i:\b(?:r?[ft]|[ft]r)['"])|\b(?:def|class) +\w+\[|\btype +\w|\bexcept\b.*,"""
)


class NewerSyntax(SyntaxError):
    """It is Python to a newer version, and has no spelling in this one."""


def in_this_python(source: str) -> str:
    """`source` with any newer syntax spelt the older way, line for line."""
    if sys.version_info >= max(STUDENTS_VERSIONS) or not _MAY_BE_NEWER.search(source):
        return source
    if _parses(source):
        return source
    older = respelt(source)
    if older and not _parses(older):
        raise NewerSyntax(f"this needs a newer Python than {sys.version.split()[0]}")
    return older or source


def _parses(source: str) -> bool:
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def add_newer_functions() -> None:
    """Those that arithmetic on lists may want. `another_python_has` knows of all the others."""
    vars(math).setdefault("sumprod", _sumprod)
    vars(math).setdefault("fma", _fma)
    vars(itertools).setdefault("batched", _batched)
    if sys.version_info < (3, 12):
        Fraction.__format__ = _format_fraction  # type: ignore[method-assign, assignment]


def _format_fraction(self: Fraction, layout: str) -> str:
    return format(float(self), layout) if layout else str(self)


def _sumprod(p: Iterable[Any], q: Iterable[Any], /) -> Any:
    return sum(a * b for a, b in zip(p, q, strict=True))


def _fma(x: float, y: float, z: float, /) -> float:
    if not all(map(math.isfinite, (x, y, z))):
        return x * y + z
    return float(Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z)))


def _batched(iterable: Iterable[Any], n: int) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    items = iter(iterable)
    return iter(lambda: tuple(itertools.islice(items, n)), ())


def another_python_has(owner: object, attribute: str) -> bool:
    """Whether a standard module, or an object of a standard type, has it where students work."""
    kind = owner if isinstance(owner, type) else type(owner)
    is_module = isinstance(owner, type(sys))
    module = getattr(owner, "__name__", "") if is_module else kind.__module__
    if module.partition(".")[0] not in sys.stdlib_module_names:
        return False
    from typeshed_client import get_search_context, get_stub_names

    for version in set(STUDENTS_VERSIONS) - {sys.version_info[:2]}:
        context = get_search_context(version=version, search_path=[])
        names = get_stub_names(module, search_context=context) or {}
        if not is_module:
            names = getattr(names.get(kind.__name__), "child_nodes", None) or {}
        if attribute in names:
            return True
    return False
