"""Tells cbc which of the changed statements run, in every Python process of a check.

A changed file gets a call before each such statement as it is compiled. Its text stays as it is, and no other code is
slowed. src/languages/python/watcher.ts is the other end.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
MARK = "__cbc_ran__"


def watch(request_file):
    import builtins
    import json
    from importlib.machinery import SourceFileLoader

    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    files = request["files"]
    names = {os.path.basename(path) for path in files}
    seen = set()

    # Bound early, since tests patch these. The file is opened each time, since a daemon closes its descriptors.
    def ran(mark, open_file=os.open, write=os.write, close=os.close):
        if mark in seen:
            return
        seen.add(mark)
        try:
            descriptor = open_file(request["report"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            write(descriptor, (mark + "\n").encode())
            close(descriptor)
        except OSError:
            return

    def watched(path):
        return files.get(os.path.realpath(path)) if os.path.basename(path) in names else None

    def get_code(loader, name, get_plain_code=SourceFileLoader.get_code):
        path = loader.get_filename(name)
        file = watched(path)
        # A loader of another type may change the code itself.
        if file is None or type(loader) is not SourceFileLoader:
            return get_plain_code(loader, name)
        tree = with_marks(loader.get_data(path), path, file["statements"])
        if tree is None:
            return get_plain_code(loader, name)
        ran(file["loaded"])
        return compile(tree, path, "exec", dont_inherit=True)

    setattr(builtins, MARK, ran)
    SourceFileLoader.get_code = get_code
    script = (getattr(sys, "argv", None) or [""])[0]
    if watched(script):
        trace_script(script, watched(script), ran)


def with_marks(source, path, statements):
    """The syntax tree with the calls in it, or None if a statement is not where cbc's own parser found it."""
    import ast

    wanted = {(line, column): mark for mark, line, column in statements}
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, RecursionError):
        return None
    for node in list(ast.walk(tree)):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            for at in reversed(range(len(block) if isinstance(block, list) else 0)):
                mark = wanted.pop((block[at].lineno, block[at].col_offset), None)
                if mark is not None:
                    call = ast.parse("{}({!r})".format(MARK, mark)).body[0]
                    for part in ast.walk(call):
                        ast.copy_location(part, block[at])
                    block.insert(at, call)
    return None if wanted else tree


def trace_script(script, file, ran):
    """The main script goes through no loader, so its lines are traced."""
    lines = {}
    for mark, line, _ in file["statements"]:
        lines.setdefault(line, []).append(mark)

    def on_line(frame, event, _):
        for mark in lines.get(frame.f_lineno, ()) if event == "line" and frame.f_code.co_name != "<module>" else ():
            ran(mark)
        return on_line

    own = (script, os.path.abspath(script))
    ran(file["loaded"])
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in own else None)


def run_the_other_sitecustomize():
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = own


if sys.version_info >= (3, 8) and "CBC_WATCH_PYTHON" in os.environ:
    watch(os.environ["CBC_WATCH_PYTHON"])
if sys.version_info[0] >= 3:
    run_the_other_sitecustomize()
