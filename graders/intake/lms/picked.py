"""What the TA picked out of an unpacked download: a student's folder, or files in it."""

import os
from collections import defaultdict
from pathlib import Path

from kgrade.intake.listing import DiskItem, Item
from kgrade.intake.lms import brightspace, gradescope, moodle
from kgrade.intake.lms.attempt import Attempt


def read_picked(given: list[DiskItem]) -> tuple[list[Attempt], list[DiskItem]]:
    """The attempts that a folder's name gives a student, and the rest of `given`."""
    picked: dict[Path, list[DiskItem]] = defaultdict(list)  # by the folder that may be a student's
    for item in given:
        path = Path(os.path.abspath(item.path))
        picked[path if item.is_folder else path.parent].append(item)
    downloads: dict[Path, dict[Item, list[DiskItem]]] = defaultdict(dict)
    for path, items in picked.items():
        downloads[path.parent][DiskItem.at(path, items[0].skipped)] = items

    attempts = []
    claimed: set[DiskItem] = set()
    for download, folders in downloads.items():
        for attempt in _read(download, list(folders)):
            if own := [item for folder in attempt.items for item in folders.get(folder, ())]:
                if not any(item.is_folder for item in own):
                    attempt.sources = [source for item in own for source in item.sources()]
                attempts.append(attempt)
                claimed.update(own)
    return attempts, [item for item in given if item not in claimed]


def _read(download: Path, folders: list[Item]) -> list[Attempt]:
    metadata = download / gradescope.METADATA
    beside = [DiskItem.at(metadata, frozenset())] if os.path.isfile(metadata) else []
    return gradescope.read([*folders, *beside]) + moodle.read(folders) + brightspace.read(folders)
