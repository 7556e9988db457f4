"""Finds people by an id or a name, as a person or a spreadsheet may have written it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def loose_id(text: str) -> str:
    """`text` without differences of letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def loose_name(text: str) -> str:
    """The same for "Doe, Jane" and "Jane Doe".

    An LMS drops from a folder's name what a file name cannot hold, so punctuation is ignored.
    """
    words = re.split(r"[\s,_]+", loose_id(text))
    bare = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in words)
    return " ".join(sorted(filter(None, bare)))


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
