"""Stops a function's prints and plots once they are seen to change nothing.

With real plots, the hundreds of calls that judge one answer would take minutes.
"""

import builtins
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from . import wire
from .for_show import SWITCH
from .messages import Call, Reply

DRAWS_COMPARED = 4  # from each call of a random function
AGREEMENTS_NEEDED = 12  # calls


class ShowSwitch:
    def __init__(self, make: Callable[[Call], Reply], only_for_draws: bool) -> None:
        self._make, self._only_for_draws = make, only_for_draws
        self._agreements: Counter[str] = Counter()
        self._differing: set[str] = set()

    def call(self, call: Call) -> Reply:
        if call.name in self._differing or (self._only_for_draws and not call.draws):
            return self._make(call)
        if self._agreements[call.name] >= AGREEMENTS_NEEDED:
            return self._unshown(call) or self._make(call)
        sample = replace(call, draws=min(call.draws, DRAWS_COMPARED))
        shown = self._make(sample)
        if wire.pack(self._unshown(sample)) != wire.pack(shown):
            self._differing.add(call.name)
            return shown if sample == call else self._make(call)
        self._agreements[call.name] += 1
        return shown if sample == call else self._unshown(call) or self._make(call)

    def _unshown(self, call: Call) -> Reply | None:
        """None if it fails, perhaps for want of something that was not shown."""
        vars(builtins)[SWITCH] = False
        try:
            with suppress(Exception):
                return self._make(call)
            return None
        finally:
            vars(builtins)[SWITCH] = True
