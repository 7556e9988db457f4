"""What a statement may read and change, from its bytecode, where scopes are already resolved."""

import dis
from dataclasses import dataclass, field
from itertools import pairwise
from types import CodeType

_RELEVANT = ("_NAME", "_GLOBAL", "_GLOBALS", "_ATTR", "_METHOD", "IMPORT_FROM")


@dataclass
class Effects:
    """The union over a statement and every function, class and comprehension inside it."""

    binds: set[str] = field(default_factory=set)  # global names set or deleted
    binds_later: set[str] = field(default_factory=set)  # the same, by a function when called
    uses: set[str] = field(default_factory=set)  # global names read
    attributes: set[str] = field(default_factory=set)  # read, from any object
    sets_attributes: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)  # each part of each dotted name
    packages: set[str] = field(default_factory=set)  # the first parts alone

    def add(self, other: "Effects") -> None:
        for kind, names in vars(other).items():
            getattr(self, kind).update(names)

    @property
    def words(self) -> set[str]:
        return self.uses | self.attributes | self.imports


def effects_of(code: CodeType, top_level: bool = True) -> Effects:
    effects = Effects()
    for instruction, following in pairwise(dis.get_instructions(code)):  # the last is a return
        operation, name = instruction.opname, instruction.argval
        if not operation.endswith(_RELEVANT):
            continue
        if name == "modules" and "ATTR" in operation and following.opname == "CONTAINS_OP":
            continue  # `"google.colab" in sys.modules` gets hold of no module
        writes = operation.startswith(("STORE", "DELETE"))
        if operation == "IMPORT_NAME":
            effects.imports.update(name.split("."))
            effects.packages.add(name.partition(".")[0])
        elif operation == "IMPORT_FROM":
            effects.imports.add(name)
        elif operation.endswith(("_ATTR", "_METHOD")):
            (effects.sets_attributes if writes else effects.attributes).add(name)
        elif not writes:
            effects.uses.add(name)
        elif top_level:
            effects.binds.add(name)
        elif operation.endswith("_GLOBAL"):  # not a class's own attribute
            effects.binds_later.add(name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            effects.add(effects_of(constant, top_level=False))
    return effects
