"""Times a command, with every process that it starts."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMANDS = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{COMMANDS}{os.pathsep}{os.environ['PATH']}"}


@dataclass
class Usage:
    seconds: float
    peak_mb: float


def measure(*command, cwd=None, memory=False, environment=None):
    """Wall time; with `memory`, also the peak of all its processes together (Linux only)."""
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=cwd,
        env=ENVIRONMENT | (environment or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while memory and process.poll() is None:
            peak = max(peak, _memory_of_tree(process.pid))
            time.sleep(0.5)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed with {process.returncode}")
    return Usage(time.perf_counter() - began, peak / 2**20)


def _memory_of_tree(pid):
    total = 0
    with suppress(psutil.Error):
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss  # shared pages count once
    return total
