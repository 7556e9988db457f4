"""Runs the demonstrations ahead of time, through the live page's own runner.

They run in a child process, because the runner takes over matplotlib and the import system.
"""

import json
import os
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from kgrade import assignment
from kgrade.errors import GraderFault
from kgrade.sandbox.inside import ONE_THREAD

Piece = dict[str, Any]


@cache
def run_boxes(requests: tuple[str, ...]) -> list[list[Piece]]:
    """What each of the runner's JSON requests prints and draws."""
    folder = Path(assignment.__file__).parent
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__, folder, folder / "live"],
        input=json.dumps(requests),
        env=os.environ | ONE_THREAD,
        capture_output=True,
        text=True,
    )
    if child.returncode:
        raise GraderFault(f"the demonstrations could not be run: {child.stderr[-300:]}")
    outputs: list[list[Piece]] = json.loads(child.stdout)
    return outputs


def _output_of(request: str) -> list[Piece]:
    sent: list[str] = []
    import_module("box_runner").run_box(request, sent.append)
    pieces: list[Piece] = []
    for piece in map(json.loads, sent):
        if pieces and pieces[-1]["kind"] == piece["kind"] == "text":
            pieces[-1]["text"] += piece["text"]
        else:
            pieces.append(piece)
    return pieces


if __name__ == "__main__":
    sys.path[:0] = sys.argv[1:]
    json.dump([_output_of(request) for request in json.load(sys.stdin)], sys.stdout)
