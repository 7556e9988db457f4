"""`kgrade doctor`."""

import click


@click.command()
def doctor() -> None:
    """Say what this machine can confine, by trying it."""
    from kgrade.errors import UserError
    from kgrade.sandbox.confinement import Confinement
    from kgrade.sandbox.probe import probe

    findings = probe(Confinement())
    click.echo("Means of confinement")
    for name, why_missing in findings.mechanisms.items():
        click.echo(f"  {name:<12}{f'missing: {why_missing}' if why_missing else 'in use'}")
    click.echo("Student code must not")
    for what, succeeded in findings.forbidden.items():
        click.echo(f"  {'POSSIBLE' if succeeded else 'denied':<12}{what}")
    click.echo("Student code must be able to")
    for what, succeeded in findings.needed.items():
        click.echo(f"  {'works' if succeeded else 'FAILS':<12}{what}")
    if failure := findings.failure():
        raise UserError(failure)
    if findings.narrow:
        click.echo("Without Landlock, files that every user may read or write stay within reach.")
    click.echo("This machine can confine student code.")
