"""Measures line coverage from the moment that it is imported: as a pytest plugin, or as `-m cbc_cover -m MODULE`.

It uses coverage.py, with the project's settings, where that is installed, and Python's own tracing elsewhere.
Each process writes a report in the shape of coverage.py's JSON into the folder that CBC_COVERAGE names.
"""

import ast
import atexit
import json
import os
import runpy
import sys
import threading

FOLDER = os.environ["CBC_COVERAGE"]
ROOT = os.path.join(os.environ["CBC_COVERAGE_ROOT"], "")


def is_own(path):
    return path.startswith(ROOT) and path.endswith(".py") and "site-packages" not in path


class WithCoveragePy:
    def __init__(self):
        import coverage

        self.coverage = coverage.Coverage(data_file=None)
        self.coverage.set_option("run:parallel", False)
        self.coverage.start()

    def stop(self):
        self.coverage.stop()
        for path in filter(is_own, self.coverage.get_data().measured_files()):
            try:
                _, statements, _, missing, _ = self.coverage.analysis2(path)
            except Exception:
                continue  # A file that a test wrote and removed, or one that does not parse.
            yield path, set(statements) - set(missing), missing


class WithTracing:
    def __init__(self):
        self.lines = {}
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def on_call(self, frame, event, argument):
        path = frame.f_code.co_filename
        if not is_own(path):
            return None
        add = self.lines.setdefault(path, set()).add

        def on_line(frame, event, argument):
            if event == "line":
                add(frame.f_lineno)
            return on_line

        return on_line

    def stop(self):
        sys.settrace(None)
        for path, lines in list(self.lines.items()):
            if os.path.isfile(path):
                starts = statement_starts(path)
                executed = {starts[line] for line in lines if line in starts}
                yield os.path.normpath(path), executed, set(starts.values()) - executed


def statement_starts(path):
    """For each line of code, the first line of the innermost statement that holds it."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    starts = {}
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_declaration = isinstance(node, (ast.Global, ast.Nonlocal)) or (
            isinstance(node, ast.AnnAssign) and node.value is None
        )
        if isinstance(node, ast.stmt) and not is_text and not is_declaration:
            starts.update(dict.fromkeys(range(node.lineno, node.end_lineno + 1), node.lineno))
    return starts


def start():
    try:
        return [WithCoveragePy()]
    except ImportError:
        return [WithTracing()]


running = start()


@atexit.register
def finish():
    while running:
        files = {
            path: {"executed_lines": sorted(executed), "missing_lines": sorted(missing)}
            for path, executed, missing in running.pop().stop()
        }
        with open(os.path.join(FOLDER, "python-{}.json".format(os.getpid())), "w", encoding="utf-8") as report:
            json.dump({"files": files}, report)


if __name__ == "__main__":
    sys.argv = sys.argv[2:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    import pytest

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(early_config, args):
        # Python has one tracer at a time, and pytest-cov would take it.
        if hasattr(early_config.known_args_namespace, "no_cov"):
            early_config.known_args_namespace.no_cov = True
            args.append("--no-cov")
        yield

    def pytest_unconfigure():
        finish()
