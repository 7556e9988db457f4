"""Counts the generated notebooks that get less from us than from a real kernel."""

import argparse
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from idioms import cells_for
    from real_kernel import earned_in_a_kernel, graded, shortfalls

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1_000, help="the first seed")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--python", default=sys.executable, help="the kernel's interpreter")
    options = parser.parse_args()
    is_older = "import sys; sys.exit(sys.version_info < (3, 12))"
    newer = subprocess.run([options.python, "-c", is_older]).returncode == 0
    seeds = range(options.first, options.first + options.count)
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(1) as thread:
        kernels = thread.map(
            lambda n: earned_in_a_kernel(cells_for(n, newer), options.python), seeds
        )
        for seed, earned in zip(seeds, kernels, strict=True):
            result = graded(cells_for(seed, newer))
            less = shortfalls(result, earned)
            counts["answers that work in the kernel"] += len(earned)
            counts["of those, given less and flagged"] += sum(bool(q.doubt) for q in less)
            counts["of those, given less with no flag"] += sum(not q.doubt for q in less)
            counts["notebooks flagged"] += result.status != "graded"
            for question in less:
                print(f"seed {seed}, {question.id}: {question.doubt or 'NO FLAG'}", flush=True)
    print(f"{options.count} notebooks", *(f"{n} {what}" for what, n in counts.items()), sep="\n")


if __name__ == "__main__":
    main()
