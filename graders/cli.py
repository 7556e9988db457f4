"""The `kgrade` command."""

import os
from importlib import import_module
from typing import Any

import click

from kgrade.errors import GraderFault, UserError
from kgrade.sandbox.inside import ONE_THREAD

COMMANDS = ("grade", "export", "build", "rehearse", "validate", "doctor")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"kgrade.commands.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error  # without the usage lines
        except (UserError, GraderFault, OSError) as error:
            # Messages quote file names and cells, which may hold terminal escapes.
            line = "".join(c if c.isprintable() else " " for c in str(error))
            raise click.ClickException(line) from error


@click.group(cls=Commands)
@click.version_option(package_name="kgrade")
def main() -> None:
    """Build and grade the k-means problem set."""
    os.environ.update(ONE_THREAD)
