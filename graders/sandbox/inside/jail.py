"""Takes away a process's rights. The parent prepares this once; each child enters it.

A mechanism that this machine lacks is left out and noted. Whether the rest is enough is for the
probe to find out.
"""

import ctypes
import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from .messages import MAX_FILE_BYTES, Setup
from .readable import grants_around, hidden_paths, library_roots

MAX_OPEN_FILES = 64
_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38

Step = Callable[[], None]


class Jail:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._steps: list[Step] = []
        self.mechanisms: dict[str, str] = {}  # by name: why it is missing, or "" if it is in use
        if not setup.confined:
            return
        if os.geteuid() == 0:
            self._prepare("privileges", self._drop_of_privileges)
        if sys.platform == "linux":
            self._steps.append(self._die_with_parent)
            self._prepare("landlock", self._landlock)
            self._prepare("seccomp", self._seccomp)
        else:
            self._prepare("seatbelt", self._seatbelt)

    def _prepare(self, name: str, prepare: Callable[[], Step]) -> None:
        try:
            self._steps.append(prepare())
            self.mechanisms[name] = ""
        except Exception as error:
            self.mechanisms[name] = str(error) or type(error).__name__

    def enter(self) -> None:
        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        }
        if sys.platform == "linux":  # macOS ignores this limit; there the judge watches memory
            pages = int(Path("/proc/self/statm").read_text().split()[0])
            in_use = pages * resource.getpagesize()
            limits[resource.RLIMIT_AS] = in_use + self._setup.memory_mb * 2**20
            if not self._setup.confined:
                self._die_with_parent()
        for kind, limit in limits.items():
            resource.setrlimit(kind, (limit, limit))
        for step in self._steps:
            step()

    def _die_with_parent(self) -> None:
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)

    def _drop_of_privileges(self) -> Step:
        # A user of its own, outside the range given to people, keeps classmates apart.
        user = 61_000 + os.getpid() % 4_000
        os.chown(self._setup.scratch, user, user)

        def drop() -> None:
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)

        return drop

    def _landlock(self) -> Step:
        import py_landlock as landlock
        from py_landlock import AccessFs, abi

        version = landlock.get_abi_version()
        handled = abi.get_supported_fs(version)
        attributes = landlock.RulesetAttr()
        attributes.handled_access_fs = handled
        attributes.handled_access_net = abi.get_supported_net(version)
        attributes.scoped = abi.get_supported_scope(version)
        ruleset = landlock.create_ruleset(attributes)

        def grant(path: Path, access: AccessFs) -> None:
            rule = landlock.PathBeneathAttr()
            rule.allowed_access, rule.parent_fd = access & handled, os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)

        read = AccessFs.READ_FILE | AccessFs.READ_DIR
        hidden = hidden_paths(self._setup.private)
        for root in library_roots():
            for path, whole in grants_around(root, hidden):
                folder_access = read if whole else AccessFs.READ_DIR
                grant(path, folder_access if path.is_dir() else AccessFs.READ_FILE)
        write = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        manage = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
        grant(Path(os.devnull), write)
        grant(Path(self._setup.scratch), read | write | manage | AccessFs.REFER)

        def restrict() -> None:
            self._libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            landlock.restrict_self(ruleset, None)
            os.close(ruleset)

        return restrict

    def _seccomp(self) -> Step:
        from .syscalls import syscall_filter

        load: Step = syscall_filter().load
        return load

    def _seatbelt(self) -> Step:
        def subpaths(paths: list[Path]) -> str:
            return " ".join(f"(subpath {json.dumps(str(p), ensure_ascii=False)})" for p in paths)

        roots = [*library_roots(), Path(sys.base_prefix).resolve(), Path("/System/Library")]
        # Of two rules that match, the later one wins.
        profile = f"""(version 1) (deny default)
            (allow sysctl-read file-read-metadata)
            (allow file-read* file-map-executable {subpaths(roots)})
            (deny file-read-data {subpaths(self._hidden_within(roots))})
            (allow file-write-data (literal "/dev/null"))
            (allow file-read* file-write* {subpaths([Path(self._setup.scratch)])})"""
        start = self._libc.sandbox_init

        def restrict() -> None:
            if start(profile.encode(), ctypes.c_uint64(0), ctypes.byref(ctypes.c_char_p())):
                raise OSError("macOS refused the sandbox profile")

        return restrict

    def _hidden_within(self, roots: list[Path]) -> list[Path]:
        """A private folder that holds the libraries, as `.` holds `.venv`, must not hide them."""
        hidden = hidden_paths(self._setup.private)
        return [path for path in hidden if not any(root.is_relative_to(path) for root in roots)]
