"""The late policy."""

from msgspec import Struct


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    """What lateness costs."""
