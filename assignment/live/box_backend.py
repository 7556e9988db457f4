"""The live page's matplotlib backend: it draws off screen, and shows plots under the box."""

from box_runner import show_plots  # type: ignore[import-not-found]
from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg


def show(**_: object) -> None:
    show_plots()
