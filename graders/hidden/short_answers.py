"""Reads a short answer as its writer meant it: "4", 4.0 and "k = 4" are all 4."""

import re
import unicodedata
from typing import Any

import numpy as np

from kgrade.judge.matchers import as_array

NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
]
NUMBER = re.compile(rf"((?:(?<!\d)-)?\d*\.?\d+(?:e-?\d+)?|\b(?:{'|'.join(NUMBER_WORDS)})\b)\s*(%?)")

YES_OR_NO = {
    "yes": r"\byes\b|^(y|yep|yeah|true|1|1\.0)\W*$",
    "no": r"^no\b(?! ?(idea|clue|answer))|\bor no\b|^(n|nope|nah|false|0|0\.0)\W*$",
}


def _affirmed(text: str) -> str:
    """In lower case, and without what it denies: "4, not 3" says 4, and "not 4" says nothing."""
    return re.sub(r"(\bnot|n't)\b[^,;]*", "", unicodedata.normalize("NFKC", text).casefold())


def numbers_in(value: Any) -> list[float]:
    """A number, a list of numbers, or the numbers in a text. Percentages become fractions."""
    if isinstance(value, str):
        return [
            (NUMBER_WORDS.index(number) if number.isalpha() else float(number))
            / (100 if percent else 1)
            for number, percent in NUMBER.findall(_affirmed(value))
        ]
    if isinstance(value, list):
        return [number for item in value for number in numbers_in(item)]
    array = as_array(value)
    return [] if array is None else array.ravel().tolist()


def rate_in(value: Any) -> float:
    """A rate as a fraction, or NaN. It may have a decimal comma, or be a bare percentage."""
    match numbers_in(value.replace(",", ".") if isinstance(value, str) else value):
        case [rate]:
            return rate / 100 if rate > 1 else rate
        case [hits, runs] if isinstance(value, str) and "/" in value and runs:
            return hits / runs
    return np.nan


def choices_in(value: Any, patterns: dict[str, str]) -> list[str]:
    """The choices that the text names. Their patterns are tried with and without its spacing."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    text = _affirmed(str(value)).strip(" \t\n\"'")
    squeezed = re.sub(r"[\s_]", "", text)
    return [
        choice
        for choice, pattern in patterns.items()
        if re.search(pattern, text) or re.search(pattern, squeezed)
    ]
