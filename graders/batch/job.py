"""One upload to grade, and the reply, as bytes that can go to another process or machine."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import msgspec
from msgspec import Struct

from kgrade.batch.fingerprint import code_digest
from kgrade.batch.libraries import libraries_digest
from kgrade.errors import GraderFault, UserError
from kgrade.intake.files import Upload
from kgrade.lesson.source import Lesson
from kgrade.results.record import Result
from kgrade.results.ungraded import fault
from kgrade.settings import Settings

NOT_STORABLE = "Its result could not be stored"
OTHER_LIBRARIES = (
    "A library that this upload imports is not the same on the worker as on this machine."
)
OTHER_CODE = (
    "its Python, its kgrade or a library that decides marks is not the same as this command's. "
    "Install the same wheel everywhere, and do not edit it during a run."
)


class Job(Struct, frozen=True):
    upload: Upload
    settings: Settings
    code: str  # the digest of the code that must grade it
    confined: bool
    private: tuple[str, ...]
    shortcuts: bool


class Reply(Struct, frozen=True):
    """Holds a result, a fault or a refusal."""

    result: Result | None = None
    libraries: str = ""  # the digest of those that the upload imports, where it was graded
    fault: str = ""  # why this one upload has no result
    refusal: str = ""  # why nothing can be graded there, which ends the run


def fault_reply(cause: str) -> bytes:
    return msgspec.json.encode(Reply(fault=cause))


def result_of(reply: bytes, lesson: Lesson) -> Result:
    try:
        decoded = msgspec.json.decode(reply, type=Reply)
    except msgspec.DecodeError as error:
        return fault(f"{NOT_STORABLE}: {error}", lesson)
    if decoded.refusal:
        raise UserError(decoded.refusal)
    if decoded.result and decoded.libraries != libraries_digest(decoded.result.imports):
        return fault(OTHER_LIBRARIES, lesson)
    return decoded.result or fault(decoded.fault, lesson)


_loaded_code = cache(code_digest)


def run_job(packed: bytes) -> bytes:
    """Grade in this process, which stays warm for the next job."""
    job = msgspec.msgpack.decode(packed, type=Job)
    if _loaded_code() != job.code:
        return msgspec.json.encode(Reply(refusal=f"A worker was refused: {OTHER_CODE}"))

    from kgrade.sandbox.confinement import Confinement
    from kgrade.sandbox.probe import require_confinement

    confinement = Confinement(job.confined, job.private)
    with ThreadPoolExecutor(1) as thread:  # the first probe waits on the sandbox as the judge loads
        probe = thread.submit(
            require_confinement, confinement, job.settings.options.limits.memory_mb
        )
        from kgrade.grading import grade_upload
    try:
        probe.result()
    except (UserError, GraderFault) as error:
        return msgspec.json.encode(Reply(refusal=str(error)))
    result = grade_upload(job.upload, job.settings, confinement, shortcuts=job.shortcuts)
    try:
        return msgspec.json.encode(Reply(result, libraries_digest(result.imports)))
    except (TypeError, ValueError) as error:
        return fault_reply(f"{NOT_STORABLE}: {error}")
