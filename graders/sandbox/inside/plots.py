"""Plotting and progress libraries that accept everything and draw nothing.

A plot inside a right answer must not cost it marks, yet a random function is called thousands of
times, and one real figure takes longer than a hundred of those calls.
"""

import dis
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

PACKAGES = {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "ipywidgets", "IPython", "tqdm"}


class Nothing:
    """Any attribute, item, call or sum of it is itself."""

    def _itself(self, *args: Any, **kwargs: Any) -> "Nothing":
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __neg__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _itself
    __truediv__ = __rtruediv__ = __mod__ = __rmod__ = __or__ = __ror__ = _itself

    def __getattr__(self, name: str) -> "Nothing":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __exit__(self, *exception: Any) -> None:
        return None

    def __len__(self) -> int:
        return 1

    def __index__(self) -> int:
        return 1

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return _axes(1)

    def __format__(self, specification: str) -> str:
        return ""

    def __iter__(self) -> Iterator["Nothing"]:
        # `counts, edges, bars = plt.hist(x)` needs as many items as there are names to its left.
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter(
            [self]
            * {"UNPACK_SEQUENCE": count, "UNPACK_EX": count + 9}.get(dis.opname[operation], 1)
        )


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
