"""Options that several commands share."""

from pathlib import Path

import click


def _in_working_folder() -> Path | None:
    """Otter looks there too."""
    from kgrade.settings import CONFIG_NAME

    return Path(CONFIG_NAME) if Path(CONFIG_NAME).exists() else None


config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    default=_in_working_folder,
    help="Settings file. Default: ./otter_config.json, if there is one.",
)
