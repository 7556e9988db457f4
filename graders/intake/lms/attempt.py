"""What one student handed in at one time."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from kgrade.intake.files import Source
from kgrade.intake.listing import Item
from kgrade.results.roster import Student


@dataclass
class Attempt:
    student: Student
    order: float | None = None  # greater for a later attempt; None if the download does not say
    person: str = ""  # tells apart two people who gave the same id
    items: list[Item] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def add(self, item: Item, name: str = "") -> None:
        """Claim `item`. `name` is the student's own name for it, without the LMS's prefix."""
        self.items.append(item)
        for source in item.sources():
            own = f"{name}/{source.name}".lstrip("/") if item.is_folder else name or item.name
            self.sources.append(replace(source, name=own))
