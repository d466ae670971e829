"""Leaves the signs of a test runner, with none of a test's mocks or fixtures. So cbc can see what they alone cause."""

import contextlib
import importlib
import os
import sys

CALL_NEXT = compile("call_next()", "", "eval")


def imitate(root, file, title):
    """Returns the file and function of each frame that a test's call has above it, from the outermost."""
    for name in ("unittest", "pytest"):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    runner = sys.modules.get("pytest") or sys.modules["unittest"]
    home = os.path.dirname(runner.__file__)
    sys.argv[:] = [os.path.join(home, "__main__.py")]
    os.environ.update(
        PYTEST_CURRENT_TEST="{}::{} (call)".format(file, title),
        PYTEST_VERSION=getattr(runner, "__version__", ""),
        CBC_TEST_REQUEST=os.devnull,
    )
    return [(runner.__file__, "main"), (os.path.join(root, file), title)]


def evaluate(code, scope, frames):
    if not frames:
        return eval(code, scope)
    (file, name), *inner = frames
    own = (CALL_NEXT if inner else code).replace(co_filename=file, co_name=name)
    return eval(own, {"call_next": lambda: evaluate(code, scope, inner)} if inner else scope)
