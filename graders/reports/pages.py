"""The templates' environment. Whatever they print is escaped, and has no unseen characters."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kgrade.reports import wording


def _printable(value: object) -> object:
    is_raw_text = not isinstance(value, Markup | int | float)
    return wording.visible(str(value)) if is_raw_text else value


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("kgrade.reports"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number=wording.number, counted=wording.counted, change=wording.describe_change
    )
    environment.globals.update(
        VERDICTS=wording.VERDICTS, STATUSES=wording.STATUSES, OUR_FAULT=wording.OUR_FAULT
    )
    return environment
