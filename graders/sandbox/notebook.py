"""A student's notebook, running in the sandbox, as the judge uses it."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from inspect import signature
from typing import Any

from msgspec.structs import replace

from kgrade.sandbox.confinement import Confinement
from kgrade.sandbox.inside import wire
from kgrade.sandbox.inside.messages import (
    SLOW_IMPORTS,
    Ask,
    Call,
    Calls,
    Cell,
    Check,
    Definition,
    Listing,
    Load,
    Loaded,
    Origin,
    Place,
    Problem,
    Program,
    PublicCheck,
    Read,
    Reply,
    Started,
    Wants,
    Way,
)
from kgrade.sandbox.launcher import idle_launcher
from kgrade.sandbox.listings import listing_at
from kgrade.sandbox.process import GARBLED, Process, Stopped
from kgrade.settings import Limits, Settings

MAX_OVERRUNS = 40
# Once the notebook's own time is spent, definitions can still run, but little else can.
HURRIED_SECONDS = 0.25
RESERVE_IN_QUESTIONS = 4
QUICK = Way()


@dataclass
class Clock:
    """The time for one upload, however often and in whatever way its code is run."""

    deadline: float
    reserve: float  # CPU seconds for any question that needs more than its own

    @classmethod
    def start(cls, limits: Limits) -> "Clock":
        reserve = RESERVE_IN_QUESTIONS * limits.question_seconds
        return cls(time.monotonic() + limits.deadline_seconds, reserve)


class Notebook:
    """After a fatal problem, the next request runs the notebook again in a new process."""

    def __init__(
        self,
        program: Program,
        names: Sequence[str],
        settings: Settings,
        confinement: Confinement,
        way: Way = QUICK,
        clock: Clock | None = None,
    ) -> None:
        self._program, self._confinement, self._way = program, confinement, way
        self._limits, self._seed = settings.options.limits, settings.seed or 0
        self._clock = clock or Clock.start(self._limits)
        self._process: Process | None = None
        self._loaded: set[str] = set()
        self._libraries: set[str] = set()
        self._overruns: dict[int, Problem] = {}
        self.gave_up: Problem | None = None  # why the notebook as a whole could not be run
        self._origins: dict[str, Origin] = {}
        self._stand_ins: Mapping[str, Callable[..., Any]] = {}
        self._explore = True
        self.problems: list[Problem] = []  # from the first run, before any hidden input was sent
        self.took_liberties = False  # whether another way of running it could give other values
        self.missing: set[str] = set()  # the names that were asked for, and held nothing
        self.raised: set[str] = set()  # those that raised an error, or crashed
        self.begin(names)

    def begin(
        self, names: Sequence[str], stand_ins: Mapping[str, Callable[..., Any]] | None = None
    ) -> None:
        """Start a question, with a fresh budget. Each stand-in replaces the student's function."""
        if stand_ins or self._stand_ins or not self._loaded.issuperset(names):
            self.close()
        self._names, self._stand_ins = list(names), stand_ins or {}
        self._time_left = self._limits.question_seconds

    def call(self, calls: Sequence[Call], long: bool = False) -> list[Reply]:
        """The replies in order. They end early at the first fatal problem.

        A `long` call, on a large input, may take all the time that is left.
        """
        seconds = self._limits.call_seconds
        request = Calls(list(calls), max(seconds, self._seconds_left) if long else seconds)
        replies = self._ask(request, len(calls), any(call.draws for call in calls))
        for call, reply in zip(calls, replies, strict=False):
            self._note(call.name, reply)
        return replies

    def read(self, name: str) -> Reply:
        (reply,) = self._ask(Read(name, self._limits.call_seconds))
        self._note(name, reply)
        return reply

    def _note(self, name: str, reply: Reply) -> None:
        if reply.problem and reply.problem.kind == "missing":
            self.missing.add(name)
        elif reply.problem and (
            reply.problem.kind in ("error", "crash") or reply.problem.only_here
        ):
            self.raised.add(name)

    @property
    def _seconds_left(self) -> float:
        return self._time_left + self._clock.reserve

    def public_check(self, name: str) -> PublicCheck:
        # Its inputs are tiny, and a function that hangs here will be waited for again.
        (reply,) = self._ask(Check(name, self._limits.call_seconds / 3))
        match reply.value:
            case [bool(passed), str(text)]:
                return PublicCheck(passed, text)
        return PublicCheck(False, (reply.problem or GARBLED).message)

    def describe(self, name: str) -> Definition:
        if name not in self._origins:
            self.run()
        origin = self._origins.get(name, Origin(None, None, self.gave_up))
        place = origin.place or (origin.cause and origin.cause.place)
        listing = self.listing_at(place) if place else None
        return Definition(listing, origin.blank, origin.cause, origin.doubt)

    def listing_at(self, place: Place) -> Listing | None:
        return listing_at(self._program, place)

    def close(self) -> None:
        process, self._process, self._loaded = self._process, None, set()
        if process:
            process.close()

    def _ask(
        self, request: Calls | Read | Check, count: int = 1, bulk: bool = False
    ) -> list[Reply]:
        process = self.run()
        if process is None:
            return [Reply(problem=self.gave_up)][:count]
        replies: list[Reply] = []
        spent = process.spent
        try:
            process.allow(request.seconds, spent + self._seconds_left, bulk)
            process.send(request)
            while len(replies) < count:
                reply = self._receive(process)
                if not isinstance(reply, Reply):
                    raise Stopped(GARBLED)
                replies.append(reply)
            process.require_room()
        except Stopped as stop:
            replies.append(Reply(problem=stop.problem))
            self.close()
        except BaseException:
            self.close()  # or the next request would be given this one's replies
            raise
        own_time = min(process.spent - spent, self._time_left)
        self._clock.reserve = max(self._clock.reserve - (process.spent - spent - own_time), 0)
        self._time_left -= own_time
        return replies

    def _receive(self, process: Process) -> Any:
        while isinstance(message := process.receive(), Ask):
            began = time.process_time()
            process.send(self._stand_in_reply(message))
            process.charge(time.process_time() - began)
        process.next_step()
        if isinstance(message, Reply) and message.problem and message.problem.fatal:
            if message.problem.kind == "disk":
                raise process.disk_fault(message.problem.message)
            raise Stopped(message.problem)
        return message

    def _stand_in_reply(self, ask: Ask) -> Reply:
        if ask.name not in self._stand_ins:
            raise Stopped(GARBLED)
        try:
            return Reply(wire.plain(self._stand_ins[ask.name](*ask.arguments, **ask.keywords)))
        except Exception:
            # The exception's own text could quote the reference's code.
            return Reply(problem=Problem("error", f"{ask.name} cannot take these arguments"))

    def run(self) -> Process | None:
        """The process, once it has run the notebook; None if the notebook cannot be run."""
        while self._process is None and self.gave_up is None:
            launcher = idle_launcher(self._confinement, self._limits.memory_mb, self._libraries)
            self._process = Process(launcher, self._limits.memory_mb, self._clock.deadline)
            loaded = False
            try:
                loaded = self._load(self._process)
            finally:
                if not loaded:
                    self.close()
        return self._process

    def _load(self, process: Process) -> bool:
        """False if it must be tried again, having learnt what to import or what to skip."""
        limits = self._limits
        kinds = [problem.kind for problem in self._overruns.values()]
        wasted = kinds.count("timeout") * limits.statement_seconds
        hurried = "budget" in kinds or wasted >= limits.notebook_seconds
        seconds = min(HURRIED_SECONDS if hurried else float("inf"), limits.statement_seconds)
        stand_ins = {name: len(signature(f).parameters) for name, f in self._stand_ins.items()}
        # Functions are cheap to define. Data may come from slow experiments, so it waits its turn.
        names = [*self._names, *(name for name, each in self._origins.items() if not each.is_data)]
        load = Load(
            self._program,
            self._way,
            names,
            stand_ins,
            self._overruns,
            seconds,
            self._seed,
            self._explore,
        )
        current: Started | None = None
        try:
            process.allow(limits.statement_seconds, limits.notebook_seconds)
            process.send(load)
            message = self._receive(process)
            if isinstance(message, Wants):
                wanted = SLOW_IMPORTS.keys() & message.libraries
                if not wanted <= self._libraries:
                    self._libraries |= wanted
                    return False
            process.allow(seconds, limits.notebook_seconds)
            while isinstance(message, Started):
                current = message
                message = self._receive(process)
            if not isinstance(message, Loaded):
                raise Stopped(GARBLED)
        except Stopped as stop:
            if (
                current
                and current.index not in self._overruns
                and len(self._overruns) < MAX_OVERRUNS
            ):
                # Jupyter has no limits, so the statement may have finished there.
                overrun = replace(stop.problem, place=current.place, only_here=True)
                self._overruns[current.index] = overrun
            else:
                self.gave_up = stop.problem
            return False
        process.require_room()
        self.took_liberties |= message.took_liberties
        if self._explore:
            self.problems = message.problems
        self._explore, self._loaded = False, set(names)
        self._origins = {
            n: message.origins[n] for n in names if n in message.origins
        } | self._origins
        return True


@contextmanager
def open_source(
    source: str, settings: Settings | None = None, way: Way = QUICK
) -> Iterator[Notebook]:
    """A confined notebook of one cell."""
    program = Program([Cell(Place(1, 1), source)])
    with closing(Notebook(program, [], settings or Settings(), Confinement(), way)) as notebook:
        yield notebook
