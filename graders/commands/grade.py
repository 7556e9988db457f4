"""`kgrade grade`."""

import os
from pathlib import Path

import click

from kgrade.errors import GraderFault


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@click.command()
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the results go. Students of earlier runs into it stay in the class.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    default=usable_cores,
    help="Uploads graded at once. Default: one per core.",
)
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Settings file. Default: the last run's, else ./otter_config.json, if there is one.",
)
@click.option(
    "--adjustments",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV or .xlsx of marks set by hand. May be repeated. It joins those of earlier runs "
    "and DIR/adjustments.csv.",
)
@click.option("--dry-run", is_flag=True, help="List whose marks would move, and change nothing.")
@click.option("--only", metavar="ID", multiple=True, help="Just this student. May be repeated.")
@click.option(
    "--no-shortcuts",
    is_flag=True,
    help="For an appeal: grade a student again, with every cell run as Jupyter would run it.",
)
@click.option("--unconfined", is_flag=True, help="Run student code with all of your rights.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
def grade(
    paths: tuple[Path, ...],
    out: Path,
    jobs: int,
    config: Path | None,
    adjustments: tuple[Path, ...],
    dry_run: bool,
    only: tuple[str, ...],
    no_shortcuts: bool,
    unconfined: bool,
    cluster: str | None,
) -> None:
    """Grade notebooks, a class folder or an LMS download.

    In a folder, each notebook, script, zip or subfolder is one student. Run the same command
    again to finish a stopped run, or to grade what has changed.
    """
    from kgrade.batch.request import Request
    from kgrade.batch.run import grade_class
    from kgrade.reports.wording import counted

    if unconfined:
        click.echo("Unconfined: student code can read, write and connect as you can.", err=True)
    request = Request(
        paths,
        out,
        jobs,
        config,
        adjustments,
        only,
        confined=not unconfined,
        cluster=cluster,
        shortcuts=not no_shortcuts,
        dry_run=dry_run,
    )
    try:
        summary = grade_class(request)
    except KeyboardInterrupt:
        saved = "" if dry_run else " What was graded is saved; the same command does the rest."
        click.echo(f"Stopped.{saved}", err=True)
        raise SystemExit(130) from None
    click.echo(summary.text())
    if summary.faults:
        raise GraderFault(
            f"The grader left {counted(summary.faults, 'student')} without a mark. "
            "Grading their uploads again retries them."
        )
