"""The piece of a student's code that surrounds a place."""

from kgrade.sandbox.inside.messages import Listing, Place, Program
from kgrade.sandbox.inside.wire import clipped

MAX_LINES_EACH_WAY = 80
MAX_LINE_LENGTH = 240


def listing_at(program: Program, place: Place) -> Listing | None:
    """The top-level statement there, found by indentation, since it may not be valid Python."""
    for cell in program.siblings.get(place.file, []) if place.file else program.cells:
        index = place.line - cell.start.line
        if cell.start.cell == place.cell and 0 <= index <= cell.source.count("\n"):
            lines = cell.source.split("\n")
            first = last = index
            while first > max(index - MAX_LINES_EACH_WAY, 0) and _continues(lines[first]):
                first -= 1
            while last < min(index + MAX_LINES_EACH_WAY, len(lines) - 1) and (
                _continues(lines[last + 1]) or lines[last].startswith("@")
            ):
                last += 1
            shown = (clipped(line, MAX_LINE_LENGTH) for line in lines[first : last + 1])
            start = Place(place.cell, cell.start.line + first, place.file)
            return Listing(start, "\n".join(shown).rstrip())
    return None


def _continues(line: str) -> bool:
    return not line or line[0] in " \t#)]}"
