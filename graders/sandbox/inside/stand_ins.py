"""Takes the place of a student's faulty helper, with values that the judge works out."""

from collections.abc import Callable
from contextlib import suppress
from inspect import Signature, signature
from typing import Any

import numpy as np

from . import wire
from .messages import Ask, Reply


class StandIn:
    def __init__(self, name: str, arity: int, ask: Callable[[Ask], Reply]) -> None:
        self.__name__, self._arity, self._ask = name, arity, ask
        self._signature: Signature | None = None

    def replace_in(self, names: dict[str, Any]) -> None:
        theirs = names.get(self.__name__)
        if theirs is not self:
            with suppress(TypeError, ValueError):
                self._signature = signature(theirs)  # type: ignore[arg-type]
            names[self.__name__] = self

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if keywords and self._signature:  # the student may have renamed the parameters
            with suppress(TypeError):
                bound = self._signature.bind(*arguments, **keywords)
                bound.apply_defaults()
                arguments, keywords = bound.args, {}
        # Further arguments are the student's own additions, such as a table of distances.
        leading = [_crossing(value) for value in arguments[: self._arity]]
        named = {key: _crossing(value) for key, value in keywords.items()}
        reply = self._ask(Ask(self.__name__, leading, named))
        if reply.problem:
            raise ValueError(reply.problem.message)
        return reply.value


def put_in_place(stand_ins: list[StandIn], names: dict[str, Any]) -> None:
    for stand_in in stand_ins:
        stand_in.replace_in(names)


def _crossing(value: Any) -> Any:
    if isinstance(value, np.random.Generator):
        return wire.Rng(int(value.integers(2**62)))
    return wire.plain(value)
