"""Finds people by an id, as a person or a spreadsheet may have written it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def loose_id(text: str) -> str:
    """`text` without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_spreadsheet_saves(identifier: str) -> str:
    """A spreadsheet takes 007 for a number, and saves it as 7."""
    digits = re.fullmatch(r"0*([0-9]+)(?:[.,]0+)?", loose_id(identifier))
    return digits[1] if digits else loose_id(identifier)


def index(pairs: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    """Positions by key. An empty key finds nobody."""
    positions = defaultdict(set)
    for key, position in pairs:
        if key:
            positions[key].add(position)
    return dict(positions)
