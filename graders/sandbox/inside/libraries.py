"""Which slow imports a run needs, so that a warm parent can make them once for the whole class."""

from pathlib import Path

from .effects import Effects
from .messages import SLOW_IMPORTS, Program
from .plan import Plan


def slow_imports(program: Program, plan: Plan, provided: set[str], quick: bool) -> list[str]:
    running = plan.needed if quick else range(len(plan.effects))
    words = {word for index in running for word in slow_words(plan.effects[index], provided)}
    if any(map(plan.reaches_any_name, running)):
        words.add("sklearn")
    if not quick and ("pandas" in words or "sklearn" in words):
        words.add("matplotlib")  # for a table's plots, and the lesson's
    imported = {word for index in running for word in plan.effects[index].imports}
    modules = {Path(name).stem: cells for name, cells in program.siblings.items()}
    if imported & modules.keys() - provided or not quick:  # the student's own, which no plan covers
        text = "".join(cell.source for cells in modules.values() for cell in cells)
        words |= {word for word in SLOW_IMPORTS if word in text}
    return sorted(words)


def slow_words(effects: Effects, provided: set[str]) -> set[str]:
    words = effects.packages & SLOW_IMPORTS.keys()
    if "scipy" in words and "stats" in effects.words:
        words.add("stats")
    if effects.packages & provided:  # their functions import it when called
        words.add("sklearn")
    return words
