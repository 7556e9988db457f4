"""Makes this process behave as a notebook's code expects, and the same way on every run."""

import random
import site
import sys
import threading
import time
from importlib import import_module
from typing import Any

import numpy as np

from .newer_python import add_newer_functions

_entropy = random.Random(0)
_sleep = time.sleep


def prepare() -> None:
    add_newer_functions()
    site.setquit()
    site.sethelper()
    sys.breakpointhook = _do_nothing
    sys.setrecursionlimit(3000)  # as in a kernel
    vars(time).update(sleep=_pause)
    # An unseeded `default_rng()` draws from here. A regrade must see the same numbers.
    vars(random).update(_urandom=_entropy.randbytes)


def _pause(seconds: Any) -> None:
    """Unless it waits for another thread, a pause is only for a person who watches."""
    if any(not thread.daemon for thread in threading.enumerate()[1:]):
        _sleep(seconds)


def switch_off_progress_bars() -> None:
    """One takes longer to draw than most answers take to run."""
    bar = import_module("tqdm").tqdm
    start = bar.__init__
    bar.__init__ = lambda *args, **options: start(*args, **options | {"disable": True})


def close_figures() -> None:
    """As a kernel does after each cell."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _do_nothing(*args: Any, **kwargs: Any) -> None:
    pass


def seed_everything(seed: int) -> None:
    np.random.seed(seed % 2**32)
    random.seed(seed)
    _entropy.seed(seed + 1)
