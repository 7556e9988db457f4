"""`kgrade build`."""

from pathlib import Path

import click

from kgrade.commands.options import config_option


@click.command()
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Output folder."
)
@config_option
@click.option("--solutions", is_flag=True, help="Put worked solutions in the live page.")
@click.option("--libraries", metavar="URL", help="Load the live page's libraries from this folder.")
def build(out: Path, config: Path | None, solutions: bool, libraries: str | None) -> None:
    """Write the Gradescope zip, the students' notebook and the live page."""
    from kgrade.gradescope.bundle import autograder_zip
    from kgrade.lesson.site import write_site
    from kgrade.lesson.source import load_lesson
    from kgrade.lesson.template import write_template
    from kgrade.results.store import write_atomically
    from kgrade.settings import load_settings

    settings = load_settings(config)
    lesson = load_lesson(settings.options)
    write_template(lesson, out / "student_template")
    click.echo(f"{out / 'student_template'}: the notebook, for students")
    write_site(lesson, out / "site", solutions=solutions, libraries=libraries)
    audience = "WITH the solutions" if solutions else "for students"
    click.echo(f"{out / 'site'}: the live page, {audience}")
    write_atomically(out / "autograder.zip", autograder_zip(settings))
    click.echo(f"{out / 'autograder.zip'}: for Gradescope only; it holds the answers")
