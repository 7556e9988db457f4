"""The warm parent: imports once, then forks a confined child for each run of a notebook.

It is started by `exec`, so it never held a test or an answer, and it never sees a student's code.
When the judge goes away, for whatever reason, it ends the child and removes the scratch folder.
"""

import builtins
import gc
import os
import shutil
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from . import surroundings, wire
from .barred import Bar
from .channel import Channel
from .for_show import FORGIVEN, SWITCH
from .jail import Jail
from .messages import SLOW_IMPORTS, Cell, Place, Program, Setup
from .server import Server
from .shell import Shell
from .statements import showing_of, statements_of


class Parent:
    def __init__(self, control: Channel, setup: Setup) -> None:
        self._control, self._setup = control, setup
        self._preloaded: set[str] = set()
        surroundings.prepare()
        self._bar = Bar(setup.barred, setup.not_barred)
        vars(builtins).update({SWITCH: True, FORGIVEN: self._bar.forgiving})
        self._shell = Shell.start(setup.scratch)
        self._jail = Jail(setup)
        checks: dict[str, Any] = {"__name__": "public_checks"}
        exec(setup.provided[setup.checks], checks)
        self._run_check = checks["run_check"]
        cells = [Cell(Place(1, 1), source) for source in setup.template]
        statements_of(Program(cells), showing_of(cells, setup.modules))  # once for the whole class

    def serve(self) -> None:
        self._control.send(self._jail.mechanisms)
        while True:
            self._preload(wire.unpack(self._control.receive()))
            ours, theirs = socket.socketpair()
            child = os.fork()
            if child == 0:
                theirs.close()
                self._be_child(ours)
            try:
                ours.close()
                with theirs:
                    socket.send_fds(self._control.connection, [b"!"], [theirs.fileno()])
                self._control.send(child)
                self._control.receive()  # the judge has finished with it
            finally:
                _kill(child)
                _, status = os.waitpid(child, 0)
                _empty(self._setup.scratch)
            self._control.send(os.waitstatus_to_exitcode(status))

    def _preload(self, libraries: list[str]) -> None:
        for library in set(libraries) - self._preloaded:
            for module in SLOW_IMPORTS[library]:
                import_module(module)
            if library == "sklearn":
                # Its first use looks for thread pools in /proc, which a child cannot read.
                import_module("sklearn.cluster").KMeans(1).fit([[0.0]])
        self._preloaded.update(libraries)
        _empty(self._setup.scratch)  # of what the libraries left in their home
        gc.freeze()  # or the child's first collection would copy every page

    def _be_child(self, connection: socket.socket) -> NoReturn:
        try:
            self._control.connection.close()
            os.setpgid(0, 0)
            os.chdir(self._setup.scratch)
            channel = Channel(connection)
            try:
                self._jail.enter()
            except Exception as error:
                channel.send(f"the sandbox could not be entered: {error}")
                raise
            os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # both now go nowhere
            channel.send("")
            server = Server(channel, self._setup, self._shell, self._bar, self._run_check)
            server.serve(self._preloaded)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)


def _kill(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    with suppress(OSError):  # unconfined, it may have children of its own
        os.killpg(child, signal.SIGKILL)


def _empty(folder: str) -> None:
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        try:
            os.unlink(path)
        except OSError:
            # Student code can make folders too deep or too closed for `shutil.rmtree`.
            subprocess.run(["/bin/chmod", "-R", "u+rwx", path], check=False)
            subprocess.run(["/bin/rm", "-rf", path], check=True)


def main(descriptor: int) -> NoReturn:
    control = Channel(socket.socket(fileno=descriptor))
    try:
        with suppress(EOFError, ConnectionError):
            Parent(control, wire.decoder(Setup).decode(control.receive())).serve()
    finally:
        shutil.rmtree(os.path.dirname(os.environ["HOME"]), ignore_errors=True)
    os._exit(0)  # unloading the libraries would only keep the judge waiting
