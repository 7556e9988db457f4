"""Where each mark of a picture goes. `templates/pictures.html` draws them."""

from typing import NamedTuple

from kgrade.results.record import Frequencies, Scatter, Segment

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
    segments: list[tuple[Point, Point, Point, int]]  # start, control point, end and style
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
    # On a line, segments would hide each other, so they become arcs above and below it.
    bulge = 0.0 if up or not ends else 0.25
    height = up / units + 2 * MARGIN + bulge * across / units
    middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2

    def placed(point: Point) -> Point:
        x, y = (point[0] - middle[0]) / units, (point[1] - middle[1]) / units
        return round(WIDTH / 2 + x, 1), round(height / 2 - y, 1)

    def curve(segment: Segment) -> tuple[Point, Point, Point, int]:
        (x1, y1), (x2, y2), style = segment.start, segment.end, labels.index(segment.label)
        bend = (x1 + x2) / 2, (y1 + y2) / 2 + bulge * abs(x2 - x1) * (-1) ** style
        return placed(segment.start), placed(bend), placed(segment.end), style

    groups = sorted(set(picture.groups))
    labels = list(dict.fromkeys(segment.label for segment in picture.segments))
    spots = [placed(point) for point in picture.points]
    dots = [
        Dot(spot, groups.index(group), spots.count(spot), index == picture.focus)
        for index, (spot, group) in enumerate(zip(spots, picture.groups, strict=False))
    ]
    return ScatterLayout(
        height=round(height, 1),
        dots=dots,
        crosses=[placed(cross) for cross in picture.crosses],
        segments=[curve(segment) for segment in picture.segments],
        groups=groups,
        labels=labels,
    )
