"""A pytest plugin that reports each test to cbc, and runs only the files that cbc asks for.

PYTEST_DONT_REWRITE: it has no assertion, and rewriting it would slow every run.
"""

import gc
import os

import pytest
from cbc_report import Report, literal, names_of, take_request

MAX_MESSAGE_CHARS = 8000

# Only pytest is loaded so far, and none of it is garbage. To search it at each collection takes a sixth of a short run.
if hasattr(gc, "freeze"):
    gc.freeze()


def pytest_configure(config):
    is_worker = hasattr(config, "workerinput")
    request = config.workerinput.get("cbc") if is_worker else take_request()
    if request:
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(Collector(request))
        if not is_worker:
            config.pluginmanager.register(Reporter(request, str(config.rootdir)))


class Collector:
    """The part that lives where tests are collected and run: in each worker, under xdist."""

    def __init__(self, request):
        self.request = request
        self.files = None if request["files"] is None else set(request["files"])
        self.stops_at = {(test["file"], tuple(test["titles"])): at for at, test in enumerate(request["stops_at"])}
        self.compared = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["cbc"] = self.request

    def leaves_out(self, path):
        return self.files is not None and os.path.realpath(str(path)) not in self.files

    def holds_none(self, folder):
        prefix = os.path.join(os.path.realpath(str(folder)), "")
        return self.files is not None and not any(file.startswith(prefix) for file in self.files)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        path = getattr(collector, "path", None) or collector.fspath
        is_test_file = isinstance(collector, pytest.Module) and not isinstance(collector, pytest.Package)
        # From pytest 8 on. To walk a large repository's other folders can take longer than the tests.
        is_folder = isinstance(collector, getattr(pytest, "Dir", ()))
        if (is_test_file and self.leaves_out(path)) or (is_folder and self.holds_none(path)):
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collection_modifyitems(self, items):
        crashed, only = names_of(self.request["skip"]), names_of(self.request["only"] or [])
        items[:] = [item for item in items if name_of(item) not in crashed and (not only or name_of(item) in only)]
        # Tests may depend on their order, so a whole run keeps it.
        if self.files is not None and self.stops_at:
            items.sort(key=lambda item: self.stops_at.get(name_of(item), len(self.stops_at)))

    def pytest_assertrepr_compare(self, op, left, right):
        self.compared = [literal(left), literal(right)] if op == "==" else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item):
        report = (yield).get_result()
        if report.failed and name_of(item) in self.stops_at:
            item.session.shouldfail = "stopping at a test that passed before"
        report.cbc_compared, self.compared = self.compared, None


class Reporter:
    def __init__(self, request, root):
        self.report = Report(request)
        self.root = root
        self.pending = {}

    def entry(self, nodeid, **fields):
        return dict(file=file_of(nodeid, self.root), titles=titles_of(nodeid), **fields)

    def pytest_collectreport(self, report):
        if not report.passed:
            status = "failed" if report.failed else "skipped"
            self.report.write(
                dict(self.entry(report.nodeid, kind="load", status=status), titles=[], message=text_of(report))
            )

    def pytest_runtest_logstart(self, nodeid):
        self.report.write(self.entry(nodeid, status="started"))

    def pytest_runtest_logreport(self, report):
        entry = self.entry(report.nodeid, status=status_of(report), line=(report.location[1] or 0) + 1)
        if not report.passed:
            entry.update(
                message=text_of(report), inSetup=report.when == "setup", compared=getattr(report, "cbc_compared", None)
            )
        subtest = getattr(report, "context", None)
        if subtest is not None:
            entry["titles"].append("[{} {}]".format(subtest.msg or "", subtest.kwargs))
            self.report.write(entry)
            return
        # Setup, call and teardown each report. The first that does not pass speaks for the test, unless one fails.
        known = self.pending.get(report.nodeid)
        if known is None or known["status"] == "passed" or (report.failed and known["status"] != "failed"):
            self.pending[report.nodeid] = entry
        if report.when not in ("setup", "call"):
            self.report.write(self.pending.pop(report.nodeid))


def name_of(item):
    return file_of(item.nodeid, str(item.config.rootdir)), tuple(titles_of(item.nodeid))


def file_of(nodeid, root):
    return os.path.normpath(os.path.join(root, nodeid.split("::")[0]))


def titles_of(nodeid):
    name, bracket, row = nodeid.partition("::")[2].partition("[")
    return name.split("::") + ([bracket + row] if bracket else [])


def status_of(report):
    return "xfailed" if report.skipped and hasattr(report, "wasxfail") else report.outcome


def text_of(report):
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    text = report.longreprtext
    headline = (
        crash.message
        if crash
        else next((line[1:].strip() for line in reversed(text.splitlines()) if line.startswith("E ")), "")
    )
    return headline[:MAX_MESSAGE_CHARS] + "\n\n" + text[-MAX_MESSAGE_CHARS:]
