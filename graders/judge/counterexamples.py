"""A call, written out as code that a student can paste into the notebook."""

import inspect
import textwrap
from typing import Any

import numpy as np

from kgrade.judge.failures import Broken
from kgrade.results.record import Counterexample
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call
from kgrade.solutions import reference


def counterexample(call: Call, failure: Broken) -> Counterexample:
    arguments = wire.unpack(call.arguments)
    names = list(inspect.signature(getattr(reference, call.name)).parameters)[: len(arguments)]
    lines = [
        textwrap.fill(f"{name} = {_literal(value)}", 80, subsequent_indent="    ")
        for name, value in zip(names, arguments, strict=True)
    ]
    last_line = failure.last_line or (
        f"[{{call}} for _ in range({call.draws})]" if call.draws > 1 else "{call}"
    )
    lines.append(last_line.format(call=f"{call.name}({', '.join(names)})", names=names))
    return Counterexample("\n".join(lines), failure.expected, failure.got)


def size_of(call: Call) -> int:
    """How much there is to read in it."""
    return sum(len(_literal(value)) for value in wire.unpack(call.arguments))


def _literal(value: Any) -> str:
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)
