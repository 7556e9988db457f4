"""What one `kgrade grade` command asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgrade.errors import UserError
from kgrade.intake.downloads import Entry


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    out: Path
    jobs: int = 1
    config: Path | None = None
    adjustments: Sequence[Path] = ()
    only: Sequence[str] = ()
    confined: bool = True
    cluster: str | None = None
    shortcuts: bool = True
    dry_run: bool = False

    def narrow(self, entries: list[Entry]) -> list[Entry]:
        """The students whom --only names by id or alias, with their groups."""
        wanted: set[str] = set()
        for name in self.only:
            named = [e.student for e in entries if e.student.id == name] or [
                e.student for e in entries if name in (*e.student.aliases, e.student.name)
            ]
            if not named:
                raise UserError(f"--only {name}: the given paths hold no student with this id.")
            wanted.update(member for student in named for member in (student.id, *student.group))
        if (
            not self.shortcuts
            and not self.only
            and len(entries) > 1 + len(entries[0].student.group)
        ):
            raise UserError("--no-shortcuts is slow, and for single students: add --only ID.")
        return [entry for entry in entries if not self.only or entry.student.id in wanted]
