"""Which statements can change the graded names. The rest, mostly demonstrations, need not run.

A statement is needed if it may bind a needed name, if it mentions a needed name that may hold
something changeable, or if it may act outside the notebook's names. All that a needed statement
mentions is needed in turn, which covers aliases. Every doubt is settled by running the statement.
"""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from . import magics, showing
from .effects import Effects
from .statements import Statement

# Using these changes nothing that a later statement sees, except through `_ACTS_OUTSIDE`.
_QUIET_PACKAGES = {
    *("numpy", "scipy", "sklearn", "pandas", "dataclasses"),
    *("math", "cmath", "statistics", "fractions", "itertools", "functools", "operator", "random"),
    *("collections", "copy", "time", "typing", "string", "textwrap", "heapq", "bisect", "re"),
    *("warnings", "decimal", "numbers", "__future__"),
    *(library.partition(".")[0] for library in showing.LIBRARIES),
}
_ACTS_OUTSIDE = re.compile(
    r"open|save|savez\w*|savetxt|tofile|dump|memmap|open_memmap|to_(csv|json|pickle|parquet)|write\w*"
    r"|seterr\w*|set_config|set_option|set_printoptions|set_bit_generator|enable_\w+"
    r"|setattr|delattr|update_wrapper|simplefilter|filterwarnings|[gs]etcontext"
)
_REACHES_ANY_NAME = {
    *("exec", "eval", "globals", "locals", "vars", "__import__", "__main__", "modules"),
    *("__dict__", "__globals__", "__closure__", "__defaults__", "__kwdefaults__"),
    *("f_globals", "f_locals", "builtins", "import_module"),
    *("run_cell", "user_ns", *magics.CALLS),
}
_OWN_GENERATOR = {"default_rng", "Generator", "RandomState"}
_GLOBAL_DRAWS = re.compile(
    r"seed|set_?state|rand|randn|randint|randrange|random_\w+|choices?|shuffle|permutation|sample"
    r"|normal|uniform|gauss|standard_\w+"
)
HISTORY = re.compile(r"_{1,3}|_i{1,3}|_i?\d+|_[iod]h|In|Out")  # IPython's names for earlier cells
_GLOBAL_GENERATOR = "<the global random generators>"


class Plan:
    def __init__(self, statements: list[Statement], names: Iterable[str], provided: set[str]):
        """`provided` names the modules that every student has, which keep no state."""
        self._statements, self._names, self._provided = statements, set(names), provided
        self._quiet = _QUIET_PACKAGES | provided
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            for name in statement.effects.binds:
                self._binders[name].append(statement)
        self._set_attributes = {a for s in statements for a in s.effects.sets_attributes}
        self.effects = [self._effects_of(statement) for statement in statements]
        self._outward = [self._acts_outside(index) for index in range(len(statements))]
        self.changeable = self._find_changeable()
        self.needed = self._find_needed()  # by index

    def _find_needed(self) -> set[int]:
        wanted = set(self._names)
        chosen: set[int] = set()
        waiting = {index for index, each in enumerate(self._statements) if each.code}
        found = {index for index in waiting if self._outward[index]}
        while found := found | {index for index in waiting if self._may_change(index, wanted)}:
            waiting -= found
            chosen |= found
            for index in found:
                effects = self.effects[index]
                wanted |= effects.binds | effects.uses
                # A function's own draws happen in the judge's calls, which are seeded afresh.
                if self._statements[index].kind != "definition" and self._draws_globally(effects):
                    wanted.add(_GLOBAL_GENERATOR)
            everything = any(map(self.reaches_any_name, found))
            found = {i for i in waiting if everything and not self.is_lesson(self._statements[i])}
        return chosen

    def is_lesson(self, statement: Statement) -> bool:
        """Whether it is just a call of one of the lesson's helpers, such as a check or a plot."""
        binders = self._binders.get(statement.calls, [])
        return bool(binders) and all(
            binder.kind == "import" and binder.effects.packages <= self._provided
            for binder in binders
        )

    def _effects_of(self, statement: Statement) -> Effects:
        """The lesson's helpers only call the graded functions that they are given.

        So such a call is needed only for the notebook's names that those functions change.
        """
        effects = self._reach(statement.effects)
        if not self.is_lesson(statement):
            return effects
        lesson = self._reach(replace(statement.effects, uses=statement.effects.uses - self._names))
        lesson.uses |= (effects.uses & self._binders.keys()) - self._names
        lesson.binds |= effects.binds
        return lesson

    def depends_on(self, name: str) -> set[str]:
        """`name`, and all the names from which it may be made."""
        names, waiting = {name}, [name]
        while waiting:
            for binder in self._binders.get(waiting.pop(), ()):
                waiting += binder.effects.uses - names
                names |= binder.effects.uses
        return names

    def is_bound(self, name: str) -> bool:
        return name in self._binders or hasattr(builtins, name)

    def reaches_any_name(self, index: int) -> bool:
        effects = self.effects[index]
        unknown_star = self._statements[index].kind == "star" and effects.packages - self._quiet
        return bool(unknown_star or effects.words & _REACHES_ANY_NAME)

    def _may_change(self, index: int, wanted: set[str]) -> bool:
        statement, effects = self._statements[index], self.effects[index]
        if statement.kind in ("definition", "import"):
            return not wanted.isdisjoint(statement.effects.binds)
        return bool(
            effects.binds & wanted
            or effects.uses & wanted & self.changeable
            or (_GLOBAL_GENERATOR in wanted and self._draws_globally(effects))
        )

    def _acts_outside(self, index: int) -> bool:
        kind, effects = self._statements[index].kind, self.effects[index]
        return kind != "definition" and bool(
            kind == "star"
            or effects.packages - self._quiet
            or effects.sets_attributes
            or effects.attributes & self._set_attributes
            or self.reaches_any_name(index)
            or any(map(_ACTS_OUTSIDE.fullmatch, effects.words))
        )

    @staticmethod
    def _draws_globally(effects: Effects) -> bool:
        words = effects.words
        if words & _OWN_GENERATOR:  # `np.random.default_rng(0)` alone leaves the global one be
            return "random" in words and any(map(_GLOBAL_DRAWS.fullmatch, effects.attributes))
        return "random" in words or any(map(_GLOBAL_DRAWS.fullmatch, effects.uses))

    def _reach(self, own: Effects) -> Effects:
        """A statement's effects, with those of each function and import that it may use."""
        effects, seen = Effects(), set[str]()
        effects.add(own)
        while names := effects.uses - seen:
            seen |= names
            for name in names:
                for binder in self._binders.get(name, ()):
                    if binder.kind in ("definition", "import"):
                        effects.add(binder.effects)
        effects.binds = own.binds | effects.binds_later
        return effects

    def _find_changeable(self) -> set[str]:
        """The names that may hold anything but a module, a stateless function or a constant."""
        changeable: set[str] = set()
        functions: set[str] = set()
        constants: list[Effects] = []
        for index, statement in enumerate(self._statements):
            effects = statement.effects
            changeable |= effects.binds_later
            if statement.kind == "definition":
                functions |= effects.binds
            elif statement.kind == "constant" and not (
                self._outward[index] or self._draws_globally(self.effects[index])
            ):
                constants.append(effects)
            elif statement.kind != "import":
                changeable |= effects.binds
        # An alias of a function counts too, since `_reach` does not follow it.
        while aliases := {
            name
            for effects in constants
            if any(used in changeable or used in functions for used in effects.uses)
            for name in effects.binds - changeable
        }:
            changeable |= aliases
        return changeable
