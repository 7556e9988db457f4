"""Refuses a library's own version of a graded function, but only while a graded function runs.

The guards go into each module as it is imported, before any alias to its contents can exist.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any


class Barred(BaseException):
    """Not an Exception, so that `except Exception` does not hide the line that made the call."""


class Bar:
    def __init__(self, modules: Sequence[str], exceptions: Sequence[str]) -> None:
        self.active = False
        self.broken_by = ""
        self._exceptions = exceptions
        self._prefixes = tuple(f"{module}." for module in modules)
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if f"{name}.".startswith(self._prefixes) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            execute = spec.loader.exec_module

            def execute_and_guard(module: ModuleType) -> None:
                execute(module)
                self._guard_contents(module)

            spec.loader.exec_module = execute_and_guard  # type: ignore[method-assign]
        return spec

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        """For a statement that only prints or draws. A barred call still gives it no value."""
        broken_by = self.broken_by
        try:
            yield
        except MemoryError:
            raise
        except (Exception, Barred):
            pass
        finally:
            self.broken_by = broken_by

    def _guard_contents(self, module: ModuleType) -> None:
        for name, value in list(vars(module).items()):
            if getattr(value, "__module__", None) != module.__name__ or name in self._exceptions:
                continue
            if isinstance(value, FunctionType):
                setattr(module, name, self._guarded(value, name))
            elif isinstance(value, type):
                for method, function in list(vars(value).items()):
                    if isinstance(function, FunctionType) and not method.startswith("__"):
                        setattr(value, method, self._guarded(function, name))

    def _guarded(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        @wraps(function)
        def guard(*args: Any, **kwargs: Any) -> Any:
            if self.active:
                self.broken_by = self.broken_by or name
                raise Barred
            return function(*args, **kwargs)

        return guard
