"""The second run of a notebook: IPython's shell runs each cell, on the real libraries."""

from collections.abc import Iterator
from functools import partial

from .execution import Execution, Start
from .messages import Cell, Loaded
from .newer_python import LAZY_ANNOTATIONS
from .parsing import without_preamble
from .problems import within
from .stand_ins import StandIn
from .surroundings import close_figures


class ShellRun(Execution):
    def run(self, start: Start, stand_ins: list[StandIn]) -> Loaded:
        for cells in self._load.program.siblings.values():  # for `%run`
            for cell in cells:
                self._register(cell)
        if self._way.go_on:
            self._shell.compile.flags |= LAZY_ANNOTATIONS
        return super().run(start, stand_ins)

    def _run_cell(self, cell: Cell, indexes: list[int]) -> None:
        skipped, source = without_preamble(cell.source)
        self._register(Cell(within(cell.start, skipped + 1), source))
        self._shell.turns = partial(self._turns, indexes)
        self._shell.run_cell(source, store_history=True)  # type: ignore[no-untyped-call]
        if self._shell.turns:  # no statement had a turn, as the cell is not Python
            self._shell.turns = None
            for index in indexes:
                self._cannot_run(index)
        close_figures()

    def _turns(self, indexes: list[int], count: int) -> Iterator[int]:
        """The shell runs the statement at each position that this yields."""
        for position in range(count):
            index = indexes[min(position, len(indexes) - 1)]
            if self._is_demonstration(index):
                continue
            # A cell of one line may be a magic without its `%`, which only the shell can tell.
            if index in self._load.overruns and self._cannot_run(index):
                continue
            with self._turn(index, self._load.seconds):
                yield position
            if self._shell.error and not self._way.go_on:
                # A definition fails only by an annotation, which a newer Python would not read.
                is_definition = self._located[index].statement.kind == "definition"
                self._took_liberties |= position < count - 1 or is_definition
                return

    def _is_demonstration(self, index: int) -> bool:
        """A timing, or one of the lesson's own as it was handed out, that no answer needs."""
        cell, statement = self._located[index]
        if self._way.demonstrations or index in self._plan.needed:
            return False
        if statement.magic:
            return statement.magic.name == "timeit" and "-o" not in statement.magic.line
        return cell.source in self._setup.template and self._plan.is_lesson(statement)
