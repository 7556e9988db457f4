"""Values as bytes: numbers, strings, lists and numeric arrays, and nothing that can run."""

import math
import numbers
from decimal import Decimal
from struct import Struct
from types import FunctionType
from typing import Any

import msgspec
import numpy as np

MAX_MESSAGE_BYTES = 2**20  # from the sandbox
MAX_ITEMS = 100_000  # in one value
MAX_TEXT = 2_000
MAX_DEPTH = 6

_ARRAY, _RNG, _OPAQUE = 1, 2, 3
_DTYPES = {"b": "u1", "i": "<i8", "u": "<i8", "f": "<f8"}
_SHAPES = [Struct(f"<{ndim}I") for ndim in range(MAX_DEPTH + 1)]
_SEEDS = Struct("<QQ")


# Rng and Opaque are plain classes because msgspec would send a dataclass as a dictionary.
class Rng:
    """An argument that arrives as `np.random.default_rng(seed)`.

    `ambient` seeds every other source of randomness for the call. Two calls that differ only in
    it must agree, if the function takes its randomness from its generator alone.
    """

    def __init__(self, seed: int, ambient: int = 0) -> None:
        self.seed, self.ambient = seed, ambient

    def __repr__(self) -> str:
        return f"np.random.default_rng({self.seed})"


class Opaque:
    """Stands for a value that cannot cross, such as an object of the student's own class."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return self.description


def plain(value: Any) -> Any:
    """A copy of `value` in the types that can cross. Tuples, ranges and sets become lists."""
    if type(value) is float:
        return value
    small = type(value) is np.ndarray and 0 < value.ndim < 3 and 0 < value.size < 1000
    if small and value.dtype.kind in _DTYPES:  # the usual case, thousands of times per student
        return value.copy()
    try:
        return _plain(value, MAX_DEPTH, [MAX_ITEMS])
    except OverflowError:
        return Opaque("a value too large to check")


def _plain(value: Any, depth: int, room: list[int]) -> Any:
    is_array = type(value) is np.ndarray
    room[0] -= max(value.size, 1) if is_array else 1
    if room[0] < 0 or depth < 0 or (is_array and value.ndim > MAX_DEPTH):
        raise OverflowError
    if is_array:
        if value.ndim and value.dtype.kind in _DTYPES:
            return value.copy()
        return _plain(value.tolist(), depth - 1, room)
    if value is None or type(value) is Opaque:
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, str):
        return clipped(value)
    if isinstance(value, list | tuple | range | set | frozenset):
        return [_plain(item, depth - 1, room) for item in value]
    if isinstance(value, np.ma.MaskedArray):
        return _plain(np.ma.filled(value.astype(float), np.nan), depth - 1, room)
    if hasattr(type(value), "__array__"):
        return _plain(np.asarray(value), depth - 1, room)
    if isinstance(value, FunctionType):
        return Opaque(clipped(f"the function {value.__name__}", 80))
    if value is ...:
        return Opaque("...")
    if getattr(value, "is_real", None) is True:  # SymPy's numbers are not `numbers.Real`
        return float(value)
    return Opaque(clipped(f"an object of type {type(value).__name__}", 80))


def clipped(text: str, limit: int = MAX_TEXT) -> str:
    """`text` within `limit` characters, and without the lone surrogates that UTF-8 cannot hold."""
    text = str.__getitem__(text, slice(limit + 1))
    return (text if len(text) <= limit else text[:limit] + "…").encode(errors="replace").decode()


def stacked(values: list[Any]) -> Any:
    """The results of many draws as one array, or as a list if they do not fit in one."""
    try:
        array = np.array(values)
    except ValueError:
        return plain(values)
    return plain(array if array.dtype.kind in _DTYPES else values)


def _encode_extension(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        kind = value.dtype.kind
        header = bytes((ord(kind), value.ndim)) + _SHAPES[value.ndim].pack(*value.shape)
        data = value.astype(_DTYPES[kind], copy=False).tobytes()
        return msgspec.msgpack.Ext(_ARRAY, header + data)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Rng):
        return msgspec.msgpack.Ext(_RNG, _SEEDS.pack(value.seed, value.ambient))
    if isinstance(value, Opaque):
        return msgspec.msgpack.Ext(_OPAQUE, value.description.encode())
    raise TypeError(f"{type(value).__name__} cannot cross to or from the sandbox")


def _decode_extension(code: int, data: memoryview) -> Any:
    if code == _RNG:
        return Rng(*_SEEDS.unpack(data))
    if code == _OPAQUE:
        return Opaque(clipped(bytes(data).decode(), 80))
    kind, layout = chr(data[0]), _SHAPES[data[1]]
    shape = layout.unpack_from(data, 2)
    if math.prod(side or 1 for side in shape) > MAX_MESSAGE_BYTES:
        raise ValueError("an empty array with vast sides")  # free to send, costly to walk
    array = np.frombuffer(data, _DTYPES[kind], offset=2 + layout.size).reshape(shape)
    return array.astype(bool) if kind == "b" else array.copy()


pack = msgspec.msgpack.Encoder(enc_hook=_encode_extension).encode


def decoder(shape: Any) -> "msgspec.msgpack.Decoder[Any]":
    """A decoder that accepts only messages of the type `shape`."""
    return msgspec.msgpack.Decoder(shape, ext_hook=_decode_extension)


unpack = decoder(Any).decode
