"""`kgrade validate`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kgrade.commands.grade import usable_cores
from kgrade.commands.options import config_option

if TYPE_CHECKING:
    from kgrade.validation.proof import Findings

MOST_FAILURES_SHOWN = 40


@click.command()
@click.argument("questions", nargs=-1)
@click.option("--seeds", type=click.IntRange(1), default=1, help="How many seeds to try.")
@click.option("--right-only", is_flag=True, help="Try only the right answers.")
@click.option(
    "--mutants",
    type=click.IntRange(1),
    metavar="N",
    help="In place of the known answers, try up to N mutants of the right ones.",
)
@config_option
@click.option("--jobs", type=click.IntRange(1), help="Processes. [default: one for each core]")
def validate(
    questions: tuple[str, ...],
    seeds: int,
    right_only: bool,
    mutants: int | None,
    config: Path | None,
    jobs: int | None,
) -> None:
    """Prove the hidden tests on every known answer.

    Name QUESTIONS to try only those. The settings give the first seed and the limits.
    """
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from rich.console import Console
    from rich.progress import track

    from kgrade.errors import UserError
    from kgrade.judge.cases import inputs_digest
    from kgrade.lesson.source import load_lesson
    from kgrade.sandbox.confinement import Confinement
    from kgrade.sandbox.probe import require_confinement
    from kgrade.settings import load_settings
    from kgrade.validation.mutation import mutate
    from kgrade.validation.proof import functions_of, missing_parts, prove, prove_whole_notebooks

    lesson, settings = load_lesson(), load_settings(config)
    first_seed = settings.options.seed
    functions = functions_of(lesson)
    if unknown := set(questions) - set(functions):
        raise UserError(f"{min(unknown)} is not one of: {', '.join(functions)}")
    _stop_at(missing_parts(lesson))
    require_confinement(Confinement())
    chosen, seed_range = questions or functions, range(first_seed, first_seed + seeds)
    with ProcessPoolExecutor(jobs or usable_cores(), get_context("spawn")) as pool:

        def map_(function: Callable[[Any], Any], jobs: Sequence[Any]) -> list[Any]:
            done, console = pool.map(function, jobs, chunksize=8), Console(stderr=True)
            quiet = not console.is_terminal
            return list(track(done, "Judging", len(jobs), console=console, disable=quiet))

        if mutants:
            findings = mutate(chosen, mutants, seed_range, map_)
        else:
            findings = prove(chosen, seed_range, right_only, settings, map_)
    if not (mutants or questions or right_only):
        prove_whole_notebooks(lesson, first_seed, findings)
    _print_table(findings)
    _stop_at(findings.failures)
    click.echo(f"Nothing broke. Digest of seed {first_seed}'s inputs: {inputs_digest(first_seed)}")


def _print_table(findings: "Findings") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    rows = list(dict.fromkeys(row for row, _ in findings.tried))
    columns = list(dict.fromkeys(column for _, column in findings.tried))

    def cell(rows: list[str], column: str) -> str:
        passed = sum(findings.passed[row, column] for row in rows)
        tried = sum(findings.tried[row, column] for row in rows)
        return f"{passed}/{tried}" if tried else ""

    table = Table(
        Column("question", "all", no_wrap=True),
        *(Column(c.replace(" ", "\n"), cell(rows, c), justify="right") for c in columns),
        box=box.SIMPLE,
        show_footer=True,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(row, *(cell([row], column) for column in columns))
    Console(width=100).print(table)


def _stop_at(failures: list[str]) -> None:
    for failure in failures[:MOST_FAILURES_SHOWN]:
        click.echo(failure)
    if failures:
        raise click.ClickException(f"{len(failures)} of the checks failed.")
