"""The confined process: runs one student's notebook, then answers the judge's requests.

It shares its process with student code, so the judge believes nothing that it says beyond "this is
the value", and keeps its own watch on time.
"""

import mmap
import os
import signal
from collections.abc import Callable
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from . import wire
from .barred import Bar
from .channel import Channel
from .execution import DiskFailed, Execution
from .messages import (
    Ask,
    Call,
    Calls,
    Check,
    Load,
    Place,
    Problem,
    ProblemKind,
    Read,
    Reply,
    Setup,
    Started,
    ToSandbox,
    Wants,
    out_of_memory,
    out_of_time,
)
from .problems import DISK_ERRORS
from .quick_run import QuickRun
from .shell import Shell
from .shell_run import ShellRun
from .show_switch import ShowSwitch
from .stand_ins import StandIn
from .surroundings import close_figures, seed_everything

RunCheck = Callable[[str, dict[str, Any]], tuple[bool, str]]

_requests = wire.decoder(ToSandbox)


class Server:
    def __init__(
        self, channel: Channel, setup: Setup, shell: Shell, bar: Bar, run_check: RunCheck
    ) -> None:
        self._channel, self._setup, self._shell = channel, setup, shell
        self._bar, self._run_check = bar, run_check
        self._seconds = 0.0

    def serve(self, preloaded: set[str]) -> None:
        load: Load = self._receive()
        runner = QuickRun if load.way.quick else ShellRun
        self._execution: Execution = runner(load, self._shell, self._setup)
        self._switch = ShowSwitch(self._make, only_for_draws=load.way.demonstrations)
        if not preloaded.issuperset(wanted := self._execution.slow_imports()):
            return self._channel.send(Wants(wanted))
        self._write_files(self._setup.provided | load.program.files)
        signal.signal(signal.SIGPROF, self._on_timeout)
        seed_everything(load.seed)
        reserve = mmap.mmap(-1, 2**22)  # room in which to report that memory ran out
        try:
            stand_ins = [StandIn(*each, self._ask_the_judge) for each in load.stand_ins.items()]
            self._channel.send(self._execution.run(self._start_statement, stand_ins))
            while True:
                self._set_timers(0)
                self._answer(self._receive())
        except DiskFailed as failure:
            self._die("disk", failure.problem.message, None)
        except MemoryError as error:
            reserve.close()
            place = self._execution.problems.place_in(walk_tb(error.__traceback__))
        self._die("memory", out_of_memory(self._setup.memory_mb), place)

    def _receive(self) -> Any:
        return _requests.decode(self._channel.receive())

    def _write_files(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            try:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(data)
            except (OSError, ValueError) as error:
                # Otherwise it is a name that no disk can hold, and the code that needs it says so.
                if getattr(error, "errno", None) in DISK_ERRORS:
                    self._die("disk", str(error), None)

    def _start_statement(self, index: int, place: Place, seconds: float) -> None:
        self._channel.send(Started(index, place))
        self._set_timers(seconds)

    def _set_timers(self, seconds: float) -> None:
        self._seconds = seconds
        signal.setitimer(signal.ITIMER_PROF, seconds)
        # Python handles the first signal only between bytecodes. This one ends a stuck C call.
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds and seconds + 0.5)

    def _on_timeout(self, number: int, frame: FrameType | None) -> None:
        # The loop's own line is a matter of chance, so name the function that holds it.
        frames = [(each, each.f_code.co_firstlineno) for each, _ in walk_stack(frame)]
        inner = [pair for pair in frames if pair[0].f_code.co_name != "<module>"]
        problems = self._execution.problems
        only_here = any(problems.is_in_slow_library(each) for each, _ in frames)
        self._die("timeout", out_of_time(self._seconds), problems.place_in(inner), only_here)

    def _die(
        self, kind: ProblemKind, message: str, place: Place | None, only_here: bool = False
    ) -> NoReturn:
        try:
            self._channel.send(Reply(problem=Problem(kind, message, place, only_here)))
        finally:
            os._exit(0)

    def _answer(self, request: Calls | Read | Check) -> None:
        seed_everything(0)
        self._set_timers(request.seconds)
        match request:
            case Calls(calls, seconds):
                for call in calls:
                    self._set_timers(seconds)
                    self._channel.send(self._attempt(call.name, self._call, call))
            case Read(name):
                self._channel.send(self._attempt(name, self._read, name))
            case Check(name):
                self._channel.send(self._attempt(None, self._check, name))

    def _attempt(self, name: str | None, action: Callable[[Any], Reply], argument: Any) -> Reply:
        if name and name not in self._execution.names:
            return Reply(problem=Problem("missing", f"The notebook does not define {name}."))
        self._bar.active, self._bar.broken_by = True, ""
        try:
            reply = action(argument)
        except MemoryError:
            raise
        except BaseException as error:
            # What a failed call did to its arguments is not judged.
            arguments = getattr(argument, "arguments", b"")
            reply = Reply(None, self._execution.problems.of(error), arguments)
        self._bar.active = False
        close_figures()
        if self._bar.broken_by:
            message = f"It calls the library's own {self._bar.broken_by}, which is barred here."
            problem = Problem("barred", message, reply.problem.place if reply.problem else None)
            return Reply(None, problem, reply.arguments)
        return reply

    def _read(self, name: str) -> Reply:
        return Reply(wire.plain(self._execution.names[name]))

    def _check(self, name: str) -> Reply:
        return Reply(wire.plain(self._run_check(name, self._execution.names)))

    def _call(self, call: Call) -> Reply:
        return self._switch.call(call) if self._execution.shows else self._make(call)

    def _make(self, call: Call) -> Reply:
        function = self._execution.names[call.name]
        sent = wire.unpack(call.arguments)
        arguments = [_generator(each) if type(each) is wire.Rng else each for each in sent]
        if call.draws:
            value = self._draw(function, arguments, call.draws)
        else:
            value = wire.plain(function(*arguments))
        after = [
            old if type(old) is wire.Rng else wire.plain(new)
            for old, new in zip(sent, arguments, strict=True)
        ]
        return Reply(value, None, wire.pack(after))

    def _draw(self, function: Callable[..., Any], arguments: list[Any], draws: int) -> Any:
        """Leaves in `arguments` an array that some draw changed, if any did."""
        originals = [
            (position, array, array.tobytes())
            for position, array in enumerate(arguments)
            if type(array) is np.ndarray
        ]
        values, fresh = [], list(arguments)
        for draw in range(draws):
            if draw % 10 == 0:
                self._set_timers(self._seconds)
                close_figures()
            for position, array, _ in originals:
                fresh[position] = array.copy()
            values.append(wire.plain(function(*fresh)))
            for position, _, data in originals:
                if fresh[position].tobytes() != data:
                    arguments[position] = fresh[position]
        return wire.stacked(values)

    def _ask_the_judge(self, question: Ask) -> Reply:
        self._channel.send(question)
        reply: Reply = self._receive()
        return reply


def _generator(rng: wire.Rng) -> np.random.Generator:
    seed_everything(hash((rng.seed, rng.ambient)) % 2**62)
    return np.random.default_rng(rng.seed)
