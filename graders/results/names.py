"""Whether two spellings of a name can be one person's."""

import re
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher

from anyascii import anyascii

SUFFIX = re.compile(r",\s*(?=(jr|sr|ii|iii|iv)\b\.?\s*(,|$))", re.I)
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# The ways in which people and systems write letters outside ASCII. Some drop them.
SPELLINGS: tuple[Callable[[str], str], ...] = (
    anyascii,
    lambda word: anyascii(word.translate(UMLAUTS)),
    lambda word: word.encode("ascii", "ignore").decode(),
)


def name_words(name: str) -> list[str]:
    """In lower case and without punctuation. "Doe, Jane" gives the same as "Jane Doe"."""
    last, _, first = SUFFIX.sub(" ", unicodedata.normalize("NFKC", name)).rpartition(",")
    words = re.split(r"[\s,_.\-\u2010-\u2015]+", f"{first} {last}".casefold())
    bare = ("".join(c for c in word if unicodedata.category(c)[0] in "LMN") for word in words)
    return list(filter(None, bare))


def name_key(name: str, any_order: bool = False) -> str:
    """The same for names that differ only in accents, letter case, spacing or punctuation."""
    words = [anyascii(word) if _is_latin(word) else word for word in name_words(name)]
    return "".join(sorted(words) if any_order else words)


def _is_latin(text: str) -> bool:
    return text.isascii() or any("LATIN" in unicodedata.name(letter, "") for letter in text)


def spelt_words(name: str) -> set[str]:
    """Two names that agree have one of these in common, unless one is run together."""
    return {word for spell in SPELLINGS for word in _spelt(name_words(name), spell)}


def names_agree(one: str, other: str) -> bool:
    """True where they differ only in order, spelling, a middle name, or an initial for a name.

    This is for checking a row that an id has found. It is too lenient for finding one.
    """
    ours, theirs = name_words(one), name_words(other)
    if not ours or not theirs or ours == theirs:
        return True
    # Many names in another script share one Latin spelling, so two such are compared as written.
    for spell in SPELLINGS if any(map(_is_latin, ours + theirs)) else (str,):
        shorter, longer = sorted((_spelt(ours, spell), _spelt(theirs, spell)), key=len)
        if shorter and (_pair_up(shorter, longer) or _run_together(shorter, longer)):
            return True
    return False


def share_a_word(one: str, other: str) -> bool:
    """True for a nickname or a married name, but also for two relatives."""
    ours, theirs = (_spelt(name_words(name), anyascii) for name in (one, other))
    return any(len(word) > 1 and word in theirs for word in ours)


def _spelt(words: list[str], spell: Callable[[str], str]) -> list[str]:
    return list(filter(None, (re.sub(r"\W", "", spell(word).lower()) for word in words)))


def _pair_up(shorter: list[str], longer: list[str]) -> bool:
    """Whether each word has its like in the longer name, and one of them is the very same."""
    left, unpaired = list(longer), []
    for word in shorter:
        if word in left:
            left.remove(word)
        else:
            unpaired.append(word)
    if len(unpaired) == len(shorter):
        return False
    for word in unpaired:
        # A middle initial must not stand for the first name: Ann Lee is not Bob A. Lee.
        likes = [w for w in left if _alike(word, w) and (len(w) > 1 or len(shorter) == len(longer))]
        if not likes:
            return False
        left.remove(likes[0])
    return True


def _alike(one: str, other: str) -> bool:
    """Jon and John, Alex and Alexander, M and Marie. Not Li and Lu, nor Wang and Yang."""
    short, long = sorted((one, other), key=len)
    if not (short + long).isalpha():
        return False
    if long.startswith(short):
        return len(short) != 2
    if len(long) < 4:
        return False
    swapped_letters = sorted(short) == sorted(long) and short[0] == long[0]
    likeness = SequenceMatcher(None, short, long).ratio()
    return swapped_letters or likeness >= (0.75 if len(long) > 6 else 0.8)


def _run_together(shorter: list[str], longer: list[str]) -> bool:
    """Xiaoming Li for Li Xiao Ming, or Canvas's `leeannmarie` for Ann Lee."""
    rest, found = "".join(shorter), 0
    for word in sorted(longer, key=len, reverse=True):
        found += word in rest and len(word) > 2
        rest = rest.replace(word, " ", 1)
    joined = "".join(shorter)
    starts_with_all = len(shorter) == 1 and any(
        joined.startswith("".join(longer[turn:] + longer[:turn])) for turn in range(len(longer))
    )
    return not rest.strip() or (len(shorter) == 1 and found > 1) or starts_with_all
