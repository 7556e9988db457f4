"""Starts the warm parent: `python inside DESCRIPTOR LIBRARY_FOLDER...`."""

import os
import sys
from importlib import import_module

if __name__ == "__main__":
    # Loaded as a package of its own, so that the rest of kgrade is not even on the path.
    sys.path[:] = [os.path.dirname(os.path.dirname(__file__)), *sys.argv[2:]]
    anchors = import_module("inside.anchors")
    del sys.path[0]
    descriptor = int(sys.argv[1])
    sys.argv[:] = [""]
    anchors.anchor_libraries()
    import_module("inside.parent").main(descriptor)
