"""Stands in for `python -m unittest`, with the same arguments, and reports each test to cbc."""

import contextlib
import inspect
import os
import re
import sys
import traceback
import unittest
from pathlib import Path

from cbc_report import Report, literal, names_of, take_request

MAX_MESSAGE_CHARS = 8000


def tests_in(suite):
    for item in suite:
        yield from tests_in(item) if isinstance(item, unittest.BaseTestSuite) else [item]


def file_of_module(name):
    stems = [os.path.join(os.path.abspath(folder), *name.split(".")) for folder in sys.path]
    files = [stem + ending for stem in stems for ending in (".py", "/__init__.py")]
    return next(filter(os.path.isfile, files), None)


def is_subtest(test):
    # A test may have a method of that name.
    return isinstance(getattr(test, "test_case", None), unittest.TestCase)


def entry_of(test):
    if is_subtest(test):
        entry = entry_of(test.test_case)
        return dict(entry, titles=entry["titles"] + ["[{}]".format(test._subDescription().strip("[]()"))])
    kind, name = type(test), getattr(test, "_testMethodName", "")
    # The loader makes a test of each module that it could not import, or that skipped itself.
    if kind.__module__ == "unittest.loader":
        return dict(kind="load", file=file_of_module(name), titles=[])
    if hasattr(test, "_dt_test"):
        return dict(file=os.path.abspath(test._dt_test.filename), titles=["doctest", test._dt_test.name])
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    code = getattr(inspect.unwrap(getattr(kind, name, None)), "__code__", None)
    line = code.co_firstlineno if code and code.co_filename == file else None
    return dict(file=file and os.path.abspath(file), titles=[kind.__name__, name], line=line)


def failure_of(error):
    kind, value, trace = error
    frames = [frame for frame, _ in traceback.walk_tb(trace)]
    framework = [frame for frame in frames if "__unittest" in frame.f_globals]
    sides = [frame.f_locals for frame in framework if frame.f_code.co_name == "assertEqual"]
    own = [place for place, frame in zip(traceback.extract_tb(trace), frames) if frame not in framework]
    headline = "".join(traceback.format_exception_only(kind, value))
    if headline.startswith("ImportError: Failed to import test module"):
        headline = headline.strip().splitlines()[-1] + "\n" + headline
    return dict(
        status="failed",
        message=headline[:MAX_MESSAGE_CHARS] + "\n" + "".join(traceback.format_list(own))[-MAX_MESSAGE_CHARS:],
        compared=[literal(sides[0].get(side)) for side in ("first", "second")] if sides else None,
        inSetup=any(frame.f_code.co_name in ("setUp", "asyncSetUp") for frame in frames),
    )


class Result(unittest.TextTestResult):
    report = None
    outcome = None
    waiting = ()
    stops_at = ()

    def startTest(self, test):
        super().startTest(test)
        self.report.write(dict(entry_of(test), status="started"))

    def stopTest(self, test):
        super().stopTest(test)
        # A test whose subtests failed gets no outcome of its own.
        self.write(test, self.outcome or dict(status="passed"))
        self.outcome = None

    def write(self, test, outcome):
        entry = entry_of(test)
        self.report.write(dict(entry, **outcome))
        if outcome["status"] == "failed" and (entry["file"], tuple(entry["titles"])) in self.stops_at:
            self.stop()

    def record(self, test, outcome):
        if is_subtest(test):
            self.write(test, outcome)
        elif not isinstance(test, unittest.TestCase):
            self.record_fixture(test.id(), outcome)
        elif (self.outcome or {}).get("status") != "failed":
            self.outcome = outcome

    def record_fixture(self, description, outcome):
        """unittest names the fixture that failed or skipped, and passes over the tests behind it."""
        fixture, owner = re.match(r"(\w*)\W*([^)]*)", description).groups()
        behind = [entry for name, entry in self.waiting if fixture.startswith("setUp") and name.startswith(owner + ".")]
        for entry in behind:
            self.report.write(dict(entry, **dict(outcome, inSetup=True)))
        if not behind and outcome["status"] == "failed":
            self.report.write(dict(outcome, kind="exit", titles=[description]))

    def addError(self, test, error):
        self.record(test, failure_of(error))
        super().addError(test, error)

    def addFailure(self, test, error):
        self.record(test, failure_of(error))
        super().addFailure(test, error)

    def addSubTest(self, test, subtest, error):
        self.record(subtest, failure_of(error) if error else dict(status="passed"))
        super().addSubTest(test, subtest, error)

    def addSkip(self, test, reason):
        self.record(test, dict(status="skipped", message=str(reason)))
        super().addSkip(test, reason)

    def addExpectedFailure(self, test, error):
        self.record(test, dict(failure_of(error), status="xfailed"))
        super().addExpectedFailure(test, error)

    def addUnexpectedSuccess(self, test):
        self.record(test, dict(status="failed", message="It is marked as expected to fail, and passed."))
        super().addUnexpectedSuccess(test)


def runner_for(request):
    crashed = names_of(request["skip"])
    # A subtest runs only with the rest of its test.
    only = {(file, titles[:2]) for file, titles in names_of(request["only"] or [])}

    def runs(entry):
        is_wanted = request["files"] is None or entry["file"] is None or entry["file"] in request["files"]
        name = entry["file"], tuple(entry["titles"])
        return is_wanted and name not in crashed and (not only or not entry["titles"] or name in only)

    class Runner(unittest.TextTestRunner):
        resultclass = Result

        def run(self, suite):
            self.failfast = False
            tests = [test for test in tests_in(suite) if runs(entry_of(test))]
            Result.waiting = [(test.id(), entry_of(test)) for test in tests]
            is_whole = request["files"] is None and not crashed
            # It stays if the process ends early, as it may in a class's set-up, where no test has started.
            unfinished = Path(request["reports"], "{}.unfinished".format(os.getpid()))
            unfinished.touch()
            result = super().run(suite if is_whole else unittest.TestSuite(tests))
            with contextlib.suppress(FileNotFoundError):
                unfinished.unlink()
            return result

    Result.report = Report(request)
    Result.stops_at = names_of(request["stops_at"])
    return Runner


if __name__ == "__main__":
    sys.argv[0] = "python -m unittest"
    asked = take_request()
    unittest.main(module=None, testRunner=asked and runner_for(asked))
