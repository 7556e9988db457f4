"""`python -m kgrade`."""

from kgrade.cli import main

if __name__ == "__main__":
    main()
