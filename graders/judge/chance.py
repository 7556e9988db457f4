"""Judges a random function by how often it gives each outcome. docs/marks.md has the arithmetic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtr

from kgrade.judge.failures import Broken
from kgrade.judge.matchers import as_array, numbers
from kgrade.results.record import Frequencies

LOOKS = (1, 4, 16)  # batches in hand at each look
REJECT = 1e-12  # the most that one look can fail a right answer with
SUSPICIOUS = 0.02  # a look that is less surprising than this ends the test with a pass
CLEARLY_OFF = 1e-3
SLACK = 1e-5  # float32, or 1e-8 in a divisor, moves a chance by less than this
MOST_BARS = 12


@dataclass(frozen=True)
class Counts:
    """How often each of some events happened, in `trials` independent trials."""

    caption: str
    labels: Sequence[str]
    chances: np.ndarray
    hits: np.ndarray
    trials: int


def outcomes(caption: str, law: dict[str, float], which: np.ndarray) -> Counts:
    """Counts for events that exclude each other. `which` holds each trial's position in `law`."""
    hits = np.bincount(which.ravel(), minlength=len(law))
    return Counts(caption, list(law), np.array(list(law.values())), hits, which.size)


def events(caption: str, law: dict[str, float], happened: Any) -> Counts:
    """Counts for any events. `happened` has a row for each trial and a column for each event."""
    chances = np.array(list(law.values()))
    return Counts(caption, list(law), chances, happened.sum(axis=0), len(happened))


# Given the function's arguments and then its results, with one item for each draw.
Tally = Callable[..., list[Counts]]


@dataclass(frozen=True, eq=False)
class Experiment:
    arguments: tuple[Any, ...]
    draws: int
    tally: Tally

    def counts(self, draw: Callable[..., Any], batches: int) -> list[Counts]:
        """`draw` is the `draws` method of the function under test."""
        results = [draw(*self.arguments, count=self.draws, batch=i) for i in range(batches)]
        for batch in results:
            if not isinstance(batch, list | np.ndarray) or len(batch) != self.draws:
                raise Broken("The results are too large to check.")
        joined = as_array(results)
        if joined is None:
            return self.tally(*self.arguments, [each for batch in results for each in batch])
        return self.tally(*self.arguments, joined.reshape(batches * self.draws, *joined.shape[2:]))


def stacked(results: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Many draws in one array, each of which must have this shape."""
    if not isinstance(results, list | np.ndarray) or not len(results):
        raise Broken("The results are too large to check.")
    array = as_array(results)
    if array is not None and array.shape[1:] == shape:
        return array
    return np.array([numbers(result, shape) for result in results])


def check_chances(experiment: Experiment, draw: Callable[..., Any]) -> None:
    """Most answers are plainly right after one batch, so only doubtful ones pay for more."""
    for batches in LOOKS:
        tallies = experiment.counts(draw, batches)
        cells = sum(len(counts.labels) for counts in tallies)
        # By the union bound over both tails of every cell.
        p_values = [2 * cells * _smaller_tails(counts) for counts in tallies]
        least = min(p.min() for p in p_values)
        if least < REJECT:
            # Tallies put their plainest counts first, so show the first that is clearly off.
            first = next(i for i, p in enumerate(p_values) if p.min() < CLEARLY_OFF)
            raise _too_unlikely(tallies[first], p_values[first], batches * experiment.draws)
        if least > SUSPICIOUS:
            return


def _smaller_tails(counts: Counts) -> np.ndarray:
    """The exact binomial chance of a count so low, or of one so high."""
    hits, trials = counts.hits, counts.trials
    so_low = bdtr(hits, trials, np.maximum(counts.chances - SLACK, 0))
    so_high = bdtr(trials - hits, trials, np.maximum(1 - counts.chances - SLACK, 0))
    return np.asarray(np.minimum(so_low, so_high))


def _too_unlikely(counts: Counts, p_values: np.ndarray, draws: int) -> Broken:
    worst, observed = int(p_values.argmin()), counts.hits / counts.trials
    label, direction = counts.labels[worst], observed[worst] > counts.chances[worst]
    shown = np.sort(np.argsort(p_values, kind="stable")[:MOST_BARS])
    return Broken(
        f"{counts.caption}: “{label}” came up too {'often' if direction else 'seldom'}.",
        f"“{label}” {counts.chances[worst]:.1%} of the time",
        f"{observed[worst]:.1%} ({counts.hits[worst]} times in {counts.trials})",
        picture=Frequencies(
            counts.caption,
            [counts.labels[i] for i in shown],
            counts.chances[shown].tolist(),
            observed[shown].tolist(),
        ),
        last_line=f"results = [{{call}} for _ in range({draws})]",
    )
