"""`kgrade rehearse`."""

from pathlib import Path

import click

AUDIENCES = {
    "visible": "Students see at once",
    "after_published": "Students see after publication",
    "hidden": "Only staff see",
}


@click.command()
@click.argument("autograder", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("upload", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print results.json itself.")
def rehearse(autograder: Path, upload: tuple[Path, ...], as_json: bool) -> None:
    """Grade one upload with an autograder zip, as Gradescope would."""
    import json
    from textwrap import indent

    from kgrade.errors import GraderFault
    from kgrade.gradescope import rehearsal

    results = rehearsal.rehearse(autograder, upload)
    if as_json:
        click.echo(json.dumps(results, indent=2))
    else:
        click.echo(results["output"])
        for visibility, audience in AUDIENCES.items():
            tests = [test for test in results["tests"] if test["visibility"] == visibility]
            if tests:
                click.secho(f"\n{audience}", bold=True)
            for test in tests:
                marks = (
                    f": {test['score']:g} / {test['max_score']:g}" if "max_score" in test else ""
                )
                click.echo(f"  {test['name']}{marks}\n{indent(test['output'], '      ')}")
        click.secho(f"\nScore: {results.get('score', 'none')}", bold=True)
    if "score" not in results:
        raise GraderFault("the zip's grader failed; its report is above")
