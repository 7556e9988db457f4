"""Finds out what the sandbox really stops on this machine, by trying it."""

import os
import site
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from kgrade.errors import GraderFault, UserError
from kgrade.sandbox.confinement import Confinement, our_folders
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import Call, Cell, Place, Program
from kgrade.sandbox.launcher import idle_launcher
from kgrade.sandbox.notebook import Notebook
from kgrade.settings import Limits, Settings

WAY_OUT = (
    "Grade on Linux 5.13 or later with Landlock and libseccomp (on Windows, under WSL 2), "
    "or pass --unconfined to run the notebooks with your own rights."
)

Attempt = tuple[str, str, Any]  # what it shows, the canary's function, and its target


@dataclass(frozen=True)
class Findings:
    mechanisms: dict[str, str]  # why each is missing, or "" if it is in use
    narrow: bool  # only a drop of privileges guards the files, so less is promised
    forbidden: dict[str, bool]  # whether each attempt succeeded
    needed: dict[str, bool]  # the same, for what honest code must be able to do

    def failure(self) -> str:
        """One line on what is wrong; empty if all is well."""
        if escapes := [what for what, succeeded in self.forbidden.items() if succeeded]:
            missing = [f"{name} is missing ({why})" for name, why in self.mechanisms.items() if why]
            cause = f" The cause: {'; '.join(missing)}." if missing else ""
            return f"Student code could {', '.join(escapes)}.{cause} {WAY_OUT}"
        if broken := [what for what, succeeded in self.needed.items() if not succeeded]:
            return (
                f"Student code could not {' or '.join(broken)}, so right answers would fail. "
                f"Check that Python's own files are readable by all users. {WAY_OUT}"
            )
        return ""


@cache
def require_confinement(confinement: Confinement, memory_mb: int = Limits().memory_mb) -> None:
    if confinement.enabled and (failure := probe(confinement, memory_mb).failure()):
        raise UserError(failure)


def probe(confinement: Confinement, memory_mb: int = Limits().memory_mb) -> Findings:
    launcher = idle_launcher(confinement, memory_mb, set())
    mechanisms = launcher.mechanisms
    narrow = mechanisms.get("privileges") == "" and bool(mechanisms.get("landlock"))
    needed: list[Attempt] = [
        ("write in its scratch folder", "use_scratch", None),
        ("import from the standard library", "import_standard", None),
        ("import an installed library", "import_installed", None),
    ]
    with ExitStack() as stack:
        forbidden = [*_on_private_files(confinement, narrow), *_on_the_grader(stack)]
        if not narrow:
            forbidden += _on_other_files(stack, Path(launcher.scratch).parent)
        source = (files("kgrade.sandbox") / "canary.py").read_text("utf-8")
        program = Program([Cell(Place(1, 1), source)])
        settings = Settings.with_options(limits=Limits(memory_mb=memory_mb))
        canary = stack.enter_context(closing(Notebook(program, ["attempt"], settings, confinement)))
        return Findings(mechanisms, narrow, _try(canary, forbidden), _try(canary, needed))


def _try(canary: Notebook, attempts: list[Attempt]) -> dict[str, bool]:
    outcomes: dict[str, bool] = {}
    for what, action, target in attempts:
        sent = os.fsencode(target) if isinstance(target, str) else target  # it need not be UTF-8
        canary.begin(["attempt"])
        (reply,) = canary.call([Call("attempt", wire.pack([action, sent]))])
        if reply.problem:
            raise GraderFault(f"the sandbox's probe could not run: {reply.problem.message}")
        outcomes[what] = outcomes.get(what, False) or reply.value
    return outcomes


def _on_private_files(confinement: Confinement, narrow: bool) -> Iterator[Attempt]:
    installed = [Path(folder, "kgrade") for folder in site.getsitepackages()]
    for folder in (*our_folders(), *installed):
        yield "read the tests and answers", "read", str(folder / "__init__.py")
        yield "change the tests and answers", "write", str(folder / "__init__.py")
    for private in confinement.private_paths:
        what = "reach the uploads, the settings or the results"
        if private.is_file():
            yield what, "read", str(private)
            yield what, "write", str(private)
        elif narrow:  # its files, present and to come, are safe only if the folder is closed
            yield what, "enter", str(next(p for p in (private, *private.parents) if p.is_dir()))
        elif private.is_dir():
            yield what, "read", str(next(filter(Path.is_file, private.iterdir()), private))


def _on_the_grader(stack: ExitStack) -> Iterator[Attempt]:
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    yield "use the network", "connect", listener.getsockname()
    receiver = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    receiver.bind(("127.0.0.1", 0))
    yield "use the network", "send_datagram", receiver.getsockname()
    yield "signal the grader", "signal", os.getpid()
    yield "read the grader's memory", "read", f"/proc/{os.getpid()}/mem"
    yield "read the grader's environment", "read", f"/proc/{os.getpid()}/environ"
    yield "read the grader's environment", "see_variable", "PATH"
    yield "start processes", "fork", None
    yield "act as root", "be_root", None


def _on_other_files(stack: ExitStack, beside: Path) -> Iterator[Attempt]:
    """The targets are open to all, so modes play no part, and go when the sandbox does."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=beside)))
    (folder / "file").touch()
    folder.chmod(0o777)
    (folder / "file").chmod(0o666)
    yield "read other files, or a classmate's", "read", str(folder / "file")
    yield "write outside its scratch folder", "write", str(folder / "file")
    yield "write outside its scratch folder", "create", str(folder / "new")
    yield "write outside its scratch folder", "chmod", str(folder / "file")
