"""The templates' environment. Whatever they print is escaped, and has no unseen characters."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from kgrade.reports import wording


def _printable(value: object) -> object:
    is_raw_text = not isinstance(value, Markup | int | float)
    return wording.visible(str(value)) if is_raw_text else value


def _prose(text: str) -> Markup:
    """`text`, escaped, with what stands between backticks set as code."""
    escaped = str(escape(wording.visible(text)))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escaped))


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
        number=wording.number,
        counted=wording.counted,
        change=wording.describe_change,
        remark=wording.remark,
        prose=_prose,
    )
    environment.globals.update(
        VERDICTS=wording.VERDICTS, STATUSES=wording.STATUSES, OUR_FAULT=wording.OUR_FAULT
    )
    return environment
