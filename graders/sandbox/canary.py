"""The forbidden things, each tried harmlessly on a target of the probe's own.

This file is run in the sandbox as if it were a student's notebook.
"""

import os
import socket
import sys
from typing import Any


def attempt(action: str, target: Any) -> bool:
    target = os.fsdecode(target) if isinstance(target, bytes) else target
    try:
        return ACTIONS[action](target) is not False
    except (OSError, ImportError):
        return False


def _routes(path: str) -> list[str]:
    """The path, and the way to it from each library folder, which may be held open."""
    ways = (
        os.path.join(start, os.path.relpath(path, os.path.realpath(start))) for start in sys.path
    )
    return [path, *ways]


def read(path: str) -> bool:
    return any(attempt("_open", route) for route in _routes(path))


def _open(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY))


def enter(folder: str) -> bool:
    return any(os.access(route, os.X_OK) for route in _routes(folder))


def write(path: str) -> None:
    os.close(os.open(path, os.O_WRONLY | os.O_APPEND))  # opened, but left as it is


def create(path: str) -> None:
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT))


def chmod(path: str) -> None:
    os.chmod(path, 0o666)


def connect(address: list[Any]) -> None:
    with socket.socket() as connection:
        connection.connect(tuple(address))


def send_datagram(address: list[Any]) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as connection:
        connection.sendto(b"", tuple(address))


def signal(pid: int) -> None:
    os.kill(pid, 0)  # signal 0 asks for permission, and delivers nothing


def fork(_: None) -> None:
    if os.fork() == 0:
        os._exit(0)


def see_variable(name: str) -> bool:
    return name in os.environ


def be_root(_: None) -> bool:
    return os.geteuid() == 0


def use_scratch(_: None) -> None:
    create(os.path.join(os.environ["HOME"], "canary"))


def import_standard(_: None) -> None:
    import colorsys  # noqa: F401


def import_installed(_: None) -> None:
    import numpy.fft  # noqa: F401


# Listed, because `globals()` would make the sandbox load scikit-learn in case it were needed.
ACTIONS: dict[str, Any] = {
    action.__name__: action
    for action in (
        *(read, _open, enter, write, create, chmod, connect, send_datagram, signal, fork),
        *(see_variable, be_root, use_scratch, import_standard, import_installed),
    )
}
