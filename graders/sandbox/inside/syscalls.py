"""The system calls that student code may make on Linux. Every other one fails.

Absent on purpose: new processes, sockets, signals, tracing, limits, and changes to a file's
owner, mode or times, which Landlock does not cover.
"""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, Arg

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    fsync fdatasync ftruncate sendfile recvfrom sendto shutdown getsockname getsockopt
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2
    brk mmap munmap mremap mprotect madvise mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
    time times getrusage getrlimit
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom exit exit_group
""".split()  # noqa: SIM905
_CLONE_THREAD = 0x10000
_HARMLESS_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)
_HARMLESS_IOCTL = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)


def syscall_filter() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Arg) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not all exist on every CPU
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED:
        allow(name)
    for command in (*_HARMLESS_FCNTL, fcntl.F_SETFL):  # F_SETOWN would send signals
        allow("fcntl", Arg(1, EQ, command))
    for command in _HARMLESS_IOCTL:
        allow("ioctl", Arg(1, EQ, command))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open with O_TRUNC empty a file.
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    # For asyncio. A stream pair, unlike a datagram one, cannot send to any other address.
    allow("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # Its flags are out of a filter's sight. On ENOSYS the C library falls back to `clone`.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return rules
