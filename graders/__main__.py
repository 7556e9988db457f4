"""`python -m kgrade`."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the working folder, which may hold a student's numpy.py
    from kgrade.cli import main

    main()
