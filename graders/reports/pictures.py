"""Where each mark of a picture goes. `templates/pictures.html` draws them."""

from typing import NamedTuple

from kgrade.results.record import Frequencies, Scatter

WIDTH, MOST_HEIGHT, MARGIN = 340, 260, 22

Point = tuple[float, float]


class Dot(NamedTuple):
    at: Point
    style: int
    copies: int  # of points that coincide, which would otherwise look like one
    is_focus: bool


class ScatterLayout(NamedTuple):
    height: float
    dots: list[Dot]
    crosses: list[Point]
    segments: list[tuple[Point, Point, int]]
    groups: list[int]  # in the order of their styles, as `labels` is
    labels: list[str]
    kind: str = "scatter"
    width: float = WIDTH


class Bars(NamedTuple):
    label: str
    expected: float
    observed: float


class FrequenciesLayout(NamedTuple):
    rows: list[Bars]
    longest: float
    kind: str = "frequencies"


def lay_out(picture: Scatter | Frequencies) -> ScatterLayout | FrequenciesLayout:
    if isinstance(picture, Scatter):
        return _scatter(picture)
    rows = list(map(Bars, picture.labels, picture.expected, picture.observed))
    return FrequenciesLayout(rows, max([*picture.expected, *picture.observed], default=0) or 1)


def _scatter(picture: Scatter) -> ScatterLayout:
    """Both axes have one scale, since the picture is about distances."""
    ends = [end for segment in picture.segments for end in (segment.start, segment.end)]
    xs, ys = zip(*([*picture.points, *picture.crosses, *ends] or [(0, 0)]), strict=True)
    across, up = max(xs) - min(xs), max(ys) - min(ys)
    units = max(across / (WIDTH - 2 * MARGIN), up / (MOST_HEIGHT - 2 * MARGIN)) or 1  # per pixel
    left, top = (WIDTH - across / units) / 2, max(ys)
    lowest_x = min(xs)

    def placed(point: Point) -> Point:
        x, y = left + (point[0] - lowest_x) / units, MARGIN + (top - point[1]) / units
        return round(x, 1), round(y, 1)

    groups = sorted(set(picture.groups))
    labels = list(dict.fromkeys(segment.label for segment in picture.segments))
    spots = [placed(point) for point in picture.points]
    dots = [
        Dot(spot, groups.index(group), spots.count(spot), index == picture.focus)
        for index, (spot, group) in enumerate(zip(spots, picture.groups, strict=False))
    ]
    return ScatterLayout(
        height=round(up / units + 2 * MARGIN, 1),
        dots=dots,
        crosses=[placed(cross) for cross in picture.crosses],
        segments=[
            (placed(s.start), placed(s.end), labels.index(s.label)) for s in picture.segments
        ],
        groups=groups,
        labels=labels,
    )
