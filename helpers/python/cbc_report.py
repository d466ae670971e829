"""How a Python test runner hears from cbc and answers it. src/runners/helper-report.ts is the other end."""

import ast
import json
import os

MAX_LITERAL_CHARS = 2000


def take_request():
    """Removes the request from the environment, so that a run which a test starts does not report as ours."""
    path = os.environ.pop("CBC_TEST_REQUEST", None)
    if path is None:
        return None
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def names_of(tests):
    return {(test["file"], tuple(test["titles"])) for test in tests}


class Report:
    def __init__(self, request):
        path = os.path.join(request["reports"], "{}.ndjson".format(os.getpid()))
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    # Bound early, since tests patch these. Unbuffered, since the next test may end the process.
    def write(self, entry, dumps=json.dumps, write=os.write):
        write(self.descriptor, (dumps(entry) + "\n").encode())


def literal(value):
    """Source text for a plain value, or None."""
    try:
        text = repr(value)
        return text if len(text) <= MAX_LITERAL_CHARS and type(ast.literal_eval(text)) is type(value) else None
    except Exception:
        return None
