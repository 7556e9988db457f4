"""Makes a bare Python behave as a notebook's code expects, and the same way on every run."""

import builtins
import random
import site
import sys
import time
import warnings
from typing import Any

import numpy as np

from . import plots

_entropy = random.Random(0)


def prepare() -> None:
    plots.install()
    site.setquit()
    vars(builtins).update(get_ipython=plots.NOTHING, display=plots.NOTHING, help=plots.NOTHING)
    sys.breakpointhook = plots.NOTHING
    sys.setrecursionlimit(3000)  # as under IPython
    warnings.simplefilter("ignore")
    vars(time).update(sleep=_no_pause)
    # An unseeded `default_rng()` draws from here. A regrade must see the same numbers.
    vars(random).update(_urandom=_entropy.randbytes)


def _no_pause(seconds: Any) -> None:
    """A pause only paces an animation, and a loop round one should meet the CPU limit."""


def seed_everything(seed: int) -> None:
    np.random.seed(seed % 2**32)
    random.seed(seed)
    _entropy.seed(seed + 1)
