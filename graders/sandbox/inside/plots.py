"""Plotting and progress libraries that accept everything and draw nothing.

A plot inside a right answer must not cost it marks, yet a random function is called thousands of
times, and one real figure takes longer than a hundred of those calls.
"""

import dis
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from itertools import repeat
from types import ModuleType
from typing import Any

import numpy as np

PACKAGES = {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "ipywidgets", "IPython", "tqdm"}


class Nothing:
    """Any attribute, item, call or sum of it is a Nothing too."""

    used = False  # set when code computes with one, as its result may then differ from Jupyter's
    _length = 64  # enough colours for any `zip`

    def __init__(self, length: int = _length) -> None:
        self._length = length

    def _nothing(self, *args: Any, **kwargs: Any) -> "Nothing":
        return NOTHING

    __setitem__ = __enter__ = __neg__ = __abs__ = __pow__ = _nothing
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _nothing
    __truediv__ = __rtruediv__ = __mod__ = __rmod__ = __or__ = __ror__ = _nothing

    def __call__(self, *args: Any, **kwargs: Any) -> "Nothing":
        """A colour map gives one colour for each number, and a palette as many as are asked for."""
        last: Any = kwargs.get("n_colors", args[-1] if args else None)
        if isinstance(last, int):
            return Nothing(max(last, 0))
        sized = isinstance(last, list | range) or (isinstance(last, np.ndarray) and last.ndim)
        return Nothing(len(last)) if sized else NOTHING

    def __getitem__(self, key: Any) -> "Nothing":
        return Nothing(len(range(self._length)[key])) if isinstance(key, slice) else NOTHING

    def __getattr__(self, name: str) -> "Nothing":
        if name.startswith("__"):
            raise AttributeError(name)
        return NOTHING

    def __exit__(self, *exception: Any) -> None:
        return None

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        Nothing.used = True
        return _axes(self._length)

    def __format__(self, specification: str) -> str:
        return ""

    def __len__(self) -> int:
        return self._length

    def __index__(self) -> int:
        Nothing.used = True
        return 1

    def _compare(self, other: Any) -> bool:
        Nothing.used = True
        return False

    __lt__ = __le__ = __gt__ = __ge__ = _compare

    def __iter__(self) -> Iterator["Nothing"]:
        # `counts, edges, bars = plt.hist(x)` needs as many items as there are names to its left.
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        if dis.opname[operation] != "UNPACK_SEQUENCE":
            Nothing.used, count = True, self._length
        return repeat(NOTHING, count)


NOTHING = Nothing()


def _axes(*shape: int) -> Any:
    axes = np.empty(shape, object)
    axes.fill(NOTHING)
    return axes


class _ProgressBar(Nothing):
    def __init__(self, iterable: Iterable[Any] = (), *args: Any, **style: Any) -> None:
        self._iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._iterable)


def _subplots(nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **style: Any) -> Any:
    """The axes come in a real array, because a loop over them may do real work."""
    axes = _axes(nrows, ncols)
    return NOTHING, axes.squeeze()[()] if squeeze else axes


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in PACKAGES:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__getattr__=NOTHING.__getattr__, __version__="0")
        if module.__name__ == "matplotlib":
            __import__("matplotlib.pyplot")  # or `from matplotlib import pyplot` would not
        if module.__name__ == "matplotlib.pyplot":
            vars(module).update(subplots=_subplots)
        if module.__name__.startswith("tqdm"):
            vars(module).update(tqdm=_ProgressBar, trange=lambda *n, **_: _ProgressBar(range(*n)))


def install() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in PACKAGES]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Finder())
