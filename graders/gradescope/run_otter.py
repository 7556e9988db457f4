"""The zip's entry point, which lies in `source/`. It takes the place of Otter's own.

Otter's would parse the upload as root before any plugin loads, and fail on half of what students
send. This one needs only the standard library until it has left a valid results file.
"""

import shutil
import sys
from pathlib import Path

if __name__ == "__main__":
    source = Path(__file__).resolve().parent
    code = source / "files" / "kgrade_autograder"
    results = source.parent / "results"
    results.mkdir(exist_ok=True)
    # If anything below dies, even for lack of memory, this is what Gradescope shows.
    shutil.copyfile(code / "fault.json", results / "results.json")
    sys.path.insert(0, str(code))

    from kgrade.gradescope.autograder import main

    main(source.parent)
