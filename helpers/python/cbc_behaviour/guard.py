"""Keeps generated inputs from acting on the world: nothing is written, started, signalled or connected to."""

import contextlib
import os
import resource
import signal
import sys
import time

SPARE_BYTES = 1 << 30
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
FORBIDDEN = (
    *("os." + name for name in "chflags chmod chown exec fork kill link mkdir posix_spawn remove rename".split()),
    *("os." + name for name in "rmdir setxattr spawn symlink system truncate utime".split()),
    *("socket." + name for name in "bind connect getaddrinfo gethostby sendmsg sendto".split()),
    *("shutil.", "subprocess.", "pty.", "webbrowser.", "signal.pthread_kill", "builtins.input"),
)

attempts = []


class Interruption(BaseException):
    """Not an Exception, so that the code under test is unlikely to catch it."""


def effect_of(event, args):
    """What an audited event would do to the world, or None."""
    if event == "open":
        return "writing a file" if args[2] & WRITING else None
    return event if event.startswith(FORBIDDEN) or (event == "sqlite3.connect" and args[0] != ":memory:") else None


def audit(event, args):
    effect = effect_of(event, args)
    if effect:
        attempts.append(effect)
        raise Interruption


@contextlib.contextmanager
def while_loading(root):
    """A module may be a script that no test runs. It may touch its own workspace, and a library may set itself up."""
    is_loading = True

    def audit_load(event, args):
        effect = is_loading and effect_of(event, args)
        if not effect or (event.startswith(("open", "os.mkdir", "sqlite3")) and is_inside(root, args[0])):
            return
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        if is_inside(root, frame.f_code.co_filename) and "site-packages" not in frame.f_code.co_filename:
            raise PermissionError("loading it acts on the world outside ({})".format(effect))

    sys.addaudithook(audit_load)
    try:
        yield
    finally:
        is_loading = False


def is_inside(root, path):
    return not isinstance(path, int) and os.path.realpath(os.fsdecode(path)).startswith(root + os.sep)


class Clock:
    """Limits a call by the processor's time, which a busy machine does not stretch."""

    ran_out = False

    @classmethod
    def ring(cls, *_):
        cls.ran_out = True
        raise Interruption

    @classmethod
    def start(cls, seconds):
        cls.ran_out = False
        signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
        signal.setitimer(signal.ITIMER_REAL, 1 + 10 * seconds, 1)
        # This one has no handler: it ends a process that is stuck where Python cannot interrupt it.
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1 + 2 * seconds)

    @staticmethod
    def stop():
        for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL, signal.ITIMER_VIRTUAL):
            signal.setitimer(timer, 0)


def install(is_trusted):
    signal.signal(signal.SIGPROF, Clock.ring)
    signal.signal(signal.SIGALRM, Clock.ring)
    if is_trusted:
        return
    time.sleep = lambda seconds: None
    # Only Linux tells its size here, and only Linux enforces the limit.
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    sys.addaudithook(audit)
