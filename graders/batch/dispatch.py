"""Sends the uploads that are due to be graded, and stores each result as it comes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from kgrade.batch import pools
from kgrade.batch.job import Job, result_of
from kgrade.batch.records import Records
from kgrade.batch.register import Member
from kgrade.batch.request import Request
from kgrade.errors import UserError
from kgrade.intake.downloads import Entry
from kgrade.intake.uploads import read_upload, upload_digest
from kgrade.lesson.source import load_lesson


def grade_members(
    request: Request,
    due: Sequence[Member],
    entries: Mapping[str, Entry],
    records: Records,
    private: Sequence[Path],
) -> None:
    """`private` is what must be out of the reach of students' code."""
    owners: dict[str, list[Member]] = {}  # of each job: a group's upload is graded once
    for member in due:
        owners.setdefault(f"{member.upload} {member.shortcuts}", []).append(member)
    settings, hidden = records.settings, tuple(str(path.resolve()) for path in private)

    def jobs() -> Iterator[tuple[str, bytes]]:
        for name, (member, *_) in owners.items():
            upload = read_upload(entries[member.student.id].sources)
            if upload_digest(upload) != member.upload:
                raise UserError(f"{member.student.id}'s files changed during the run. Run again.")
            job = Job(upload, settings, records.code, request.confined, hidden, member.shortcuts)
            yield name, msgspec.msgpack.encode(job)

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        Progress(*columns, console=console, refresh_per_second=2) as progress,
        closing(_replies(request, jobs(), len(owners), records)) as replies,
    ):
        bar = progress.add_task("Grading", total=len(due))
        for name, reply in replies:
            result = result_of(reply, load_lesson(settings.options))
            for member in owners[name]:
                records.write(member, result)
                progress.advance(bar)


def _replies(request: Request, jobs: pools.Jobs, count: int, records: Records) -> pools.Replies:
    # The judge keeps its own deadline. This one is for a judge that has itself hung.
    patience = 2 * records.settings.options.limits.deadline_seconds + 120
    if request.cluster:
        from kgrade.batch.cluster import run_on_cluster

        return run_on_cluster(jobs, request.cluster, records.code, patience)
    processes = min(request.jobs, count)
    return (
        pools.run_in_workers(jobs, processes, patience) if processes > 1 else pools.run_here(jobs)
    )
