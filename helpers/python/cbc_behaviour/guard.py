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


def audit(event, args):
    opens_for_writing = event == "open" and args[2] & WRITING
    opens_a_database = event == "sqlite3.connect" and args[0] != ":memory:"
    if opens_for_writing or opens_a_database or event.startswith(FORBIDDEN):
        attempts.append("writing a file" if opens_for_writing else event)
        raise Interruption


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
