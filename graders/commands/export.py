"""`kgrade export`."""

import math
from pathlib import Path

import click


@click.command()
@click.argument("results", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--gradebook",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="As exported from Canvas, Moodle, Brightspace or Blackboard, as CSV or .xlsx.",
)
@click.option("--column", metavar="TITLE", required=True, help="The assignment's title in it.")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The CSV file to upload. The feedback pages go beside it, in a zip.",
)
@click.option(
    "--match",
    metavar="STUDENT=ROW_ID",
    multiple=True,
    help="Give this student's mark to the row with this id. May be repeated.",
)
@click.option("--out-of", metavar="POINTS", type=float, help="In place of the column's maximum.")
@click.option("--include-flagged", is_flag=True, help="Also write marks that await a look.")
def export(
    results: Path,
    gradebook: Path,
    column: str,
    out: Path,
    match: tuple[str, ...],
    out_of: float | None,
    include_flagged: bool,
) -> None:
    """Fill the marks in DIR into an LMS's gradebook.

    The file to upload holds only the chosen column (and Moodle's comment), for the rows that were
    filled. Every other student is listed, with the reason. The gradebook is never changed.
    """
    from kgrade.gradebook.export import export_marks

    if out_of is not None and not 0 < out_of < math.inf:
        raise click.BadParameter("it must be a number above 0", param_hint="--out-of")
    if out.suffix.lower() == ".xlsx":
        raise click.BadParameter("an LMS imports CSV, so end it in .csv", param_hint="--out")
    if not all("=" in pair for pair in match):
        raise click.BadParameter("write it as STUDENT=ROW_ID", param_hint="--match")
    told = [(student, row_id) for student, _, row_id in (pair.rpartition("=") for pair in match)]
    click.echo(
        export_marks(
            results,
            gradebook,
            column,
            out,
            out_of=out_of,
            told=told,
            include_flagged=include_flagged,
        )
    )
