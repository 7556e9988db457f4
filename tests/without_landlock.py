"""Runs a command as on a kernel that has no Landlock: `python without_landlock.py COMMAND...`."""

import errno
import os
import sys

if __name__ == "__main__":
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)  # landlock_create_ruleset, on every CPU
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
