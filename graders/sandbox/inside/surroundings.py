"""Makes this process behave as a notebook's code expects, and the same way on every run."""

import random
import site
import sys
import time
from importlib import import_module
from typing import Any

import numpy as np

from .newer_python import add_newer_functions

HURRIED = {"sleep", "tqdm"}  # the words that show that `hurry` may matter

_entropy = random.Random(0)


def prepare() -> None:
    add_newer_functions()
    site.setquit()
    site.sethelper()
    sys.breakpointhook = _do_nothing
    sys.setrecursionlimit(3000)  # as in a kernel
    # An unseeded `default_rng()` draws from here. A regrade must see the same numbers.
    vars(random).update(_urandom=_entropy.randbytes)


def hurry(words: set[str]) -> None:
    """Pauses and progress bars are for a person who watches, and cost more than most answers."""
    vars(time).update(sleep=_do_nothing)
    if "tqdm" in words:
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
