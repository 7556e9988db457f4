"""Which settings and adjustments an output folder is graded with. It remembers both."""

import os
from collections.abc import Collection, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from kgrade.batch.register import REGISTER, Register, StaffFile
from kgrade.errors import UserError
from kgrade.settings import CONFIG_NAME, Settings, load_settings

ADJUSTMENTS = ("adjustments.csv", "adjustments.xlsx")  # applied whenever they lie in the folder


class ChosenSettings(NamedTuple):
    settings: Settings
    file: Path | None
    notices: list[str]


def choose_settings(out: Path, given: Path | None, register: Register) -> ChosenSettings:
    """The given file, else the last run's, else the one in the working folder, as Otter has it."""
    nearby = Path(CONFIG_NAME) if Path(CONFIG_NAME).is_file() else None
    if given or register.settings_file is None or register.settings is None:
        return ChosenSettings(load_settings(given or nearby), given or nearby, [])
    file, notices = find(out, register.settings_file), []
    if nearby and _plain(nearby) != file:
        notices.append(f"Not applied: {nearby}, as {out} has its own settings. See --config.")
    if file.is_file():
        return ChosenSettings(load_settings(file), file, notices)
    notices.append(f"{file} is gone, so the folder's copy of it is used. See --config.")
    return ChosenSettings(register.settings, file, notices)


def choose_adjustments(
    out: Path, given: Sequence[Path], register: Register
) -> tuple[list[Path], list[str]]:
    """The files to merge, and a notice for each that is forgotten.

    A file that is gone is forgotten only when the command names all that are left.
    """
    at_hand = {_plain(out / name) for name in ADJUSTMENTS if (out / name).is_file()}
    files = at_hand | set(map(_plain, given))
    remembered = {find(out, file, files) for file in register.adjustment_files}
    gone = sorted(path for path in remembered if not path.is_file())
    if gone and not (given and remembered <= files.union(gone)):
        raise UserError(
            f"The last run applied {gone[0]}, which is gone. Restore it, or give "
            "--adjustments each file that still counts (one with only its header, for none)."
        )
    chosen = sorted((files | remembered).difference(gone), key=Path.resolve)
    return chosen, [f"No longer applied: {path}, which is gone." for path in gone]


def require_unchanged(out: Path, register: Register) -> None:
    """Refuse marks that the same `kgrade grade` command would now work out differently."""
    applied = {find(out, file): file.digest for file in register.adjustment_files}
    paths, _ = choose_adjustments(out, (), register)
    changed = [path for path in paths if remember(out, path).digest != applied.get(path)]
    settings, file, _ = choose_settings(out, None, register)
    if file and register.settings and settings.spelt_out != register.settings.spelt_out:
        changed.append(file)
    if changed:
        is_new = changed[0] in paths and changed[0] not in applied
        what = "has not been applied" if is_new else "has changed since grading"
        raise UserError(f"{changed[0]} {what}; run `kgrade grade` again first")


def remember(out: Path, path: Path) -> StaffFile:
    real, home = path.resolve(), out.resolve()
    digest = sha256(real.read_bytes()).hexdigest() if real.is_file() else ""
    absolute = "" if real.is_relative_to(home) else str(real)
    return StaffFile(os.path.relpath(real, home), absolute, digest)


def find(out: Path, file: StaffFile, given: Collection[Path] = ()) -> Path:
    """The course may have been moved or copied as a whole, or the output folder alone."""
    near = _plain(out.resolve() / file.from_folder)
    far = _plain(Path(file.absolute)) if file.absolute else near
    if far in given or not near.is_file():
        return far
    # If the folder was moved and not copied, `near` may be another assignment's file.
    original = far.parent / os.path.relpath(out.resolve(), near.parent.resolve())
    is_unclear = near not in given and not (original / REGISTER).exists()
    if is_unclear and remember(out, far).digest == file.digest != remember(out, near).digest:
        raise UserError(
            f"{out} has moved. It was graded with {far}, and {near} now lies where that was. "
            "Give `kgrade grade` the one that counts, with --config or --adjustments."
        )
    return near


def _plain(path: Path) -> Path:
    """One spelling for each file, and a short one if it is under the working folder."""
    real, here = path.resolve(), Path.cwd()
    return real.relative_to(here) if real.is_relative_to(here) else real
