"""Starting a bot's Python: as it is, or under bubblewrap with a filter on its system calls."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Literal, TypeAlias

from leitai_combat.errors import InputError

Isolation: TypeAlias = Literal["sandbox", "trusted"]

_PACKAGES = ("leitai", "leitai_server", "leitai_agents", "leitai_combat")
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_SETTINGS = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MUJOCO_GL": "disable",
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
}
_SYSTEM_CALLS = """
    read readv pread64 write writev lseek close dup dup2 dup3 poll ppoll select pselect6
    open openat stat lstat fstat newfstatat statx access faccessat readlink readlinkat
    getdents64 getcwd
    brk mmap mprotect mremap munmap madvise futex
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer tgkill restart_syscall pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrandom uname sysinfo
    getrlimit setrlimit prlimit64 sched_getaffinity sched_yield
    execve arch_prctl set_tid_address set_robust_list wait4 exit exit_group
"""
"""Enough to import and compute. None makes a process, a thread, a socket or shared memory."""


def start_python(module: str, isolation: Isolation, stdin: int) -> subprocess.Popen[bytes]:
    """Both its output streams come through `stdout`. It has none of this process's environment."""
    python = Path(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))
    packages = [
        Path(spec.origin).parent for spec in map(find_spec, _PACKAGES) if spec and spec.origin
    ]
    libraries = [p for p in map(Path, sys.path) if p.name in ("site-packages", "dist-packages")]
    search = dict.fromkeys([*(package.parent for package in packages), *libraries])
    environment = _SETTINGS | {
        "PYTHONPATH": os.pathsep.join(map(str, search)),
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        "LD_ORIGIN_PATH": str(python.parent),  # which the linker would look up in /proc
    }
    command = [str(python), "-P", "-S", "-u", "-m", module]
    with tempfile.TemporaryFile() as rules:
        if isolation == "sandbox":
            prefix = Path(os.path.realpath(sys.base_prefix))
            own = (python, prefix / "lib", prefix / sys.platlibdir, *libraries, *packages)
            command = [*_bubblewrap([*_SYSTEM, *map(str, own)], rules), *command]
        return subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            pass_fds=[rules.fileno()] if isolation == "sandbox" else [],
            start_new_session=True,
        )


def _bubblewrap(readable: list[str], rules: IO[bytes]) -> list[str]:
    """Nothing can be written, and there is no /proc, /dev or /tmp."""
    if (program := shutil.which("bwrap")) is None:
        raise InputError(
            "code: the sandbox needs Linux and bubblewrap, as from `apt install bubblewrap`"
        )
    _write_filter(rules)
    return [
        program,
        *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "sandbox"),
        "--die-with-parent",
        *(word for path in dict.fromkeys(readable) for word in ("--ro-bind-try", path, path)),
        *("--remount-ro", "/", "--chdir", "/", "--setenv", "HOME", "/"),
        *("--seccomp", str(rules.fileno())),
        "--",
    ]


def _write_filter(file: IO[bytes]) -> None:
    """Any other call is unknown, so that libraries go without it."""
    import fcntl

    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    for call in _SYSTEM_CALLS.split():
        rules.add_rule(pyseccomp.ALLOW, call)
    for use in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        rules.add_rule(pyseccomp.ALLOW, "fcntl", pyseccomp.Arg(1, pyseccomp.EQ, use))
    rules.add_rule(pyseccomp.ERRNO(errno.ENOTTY), "ioctl")
    rules.export_bpf(file)
    os.lseek(file.fileno(), 0, os.SEEK_SET)
