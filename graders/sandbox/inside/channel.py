"""Messages over a socket, each behind its length."""

import socket
from struct import Struct
from typing import Any

from . import wire

HEADER = Struct("<I")


def framed(message: Any) -> bytes:
    data = wire.pack(message)
    return HEADER.pack(len(data)) + data


class Channel:
    """A blocking end of a connection, for a peer that is trusted to follow the protocol."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection

    def send(self, message: Any) -> None:
        self.connection.sendall(framed(message))

    def receive(self) -> bytearray:
        (length,) = HEADER.unpack(self._read(HEADER.size))
        return self._read(length)

    def _read(self, length: int) -> bytearray:
        data = bytearray(length)
        view = memoryview(data)
        while view:
            count = self.connection.recv_into(view)
            if not count:
                raise EOFError
            view = view[count:]
        return data
