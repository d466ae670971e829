"""Prints the Python programs of one data set as JSON. Usage: python_programs.py quixbugs|humanevalpack PATH"""

import ast
import builtins
import copy
import json
import pathlib
import signal
import sys
import textwrap
from collections.abc import Iterator

SECONDS_PER_CASE = 1
FAILED = object()


def attempt(work):
    signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_CASE)
    try:
        return work()
    except Exception:
        return FAILED
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def run_out_of_time(*_):
    raise TimeoutError


def loaded(source):
    namespace = {}
    exec(source, namespace)
    return namespace


def renamed(source):
    """The same program, laid out anew, with other names for its parameters and variables."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    own -= {getattr(node, "name", None) for node in nodes} | set(dir(builtins))
    own -= {
        name
        for node in nodes
        for name in getattr(node, "names", ())
        if isinstance(name, str)
    }
    for node in nodes:
        attribute = {ast.arg: "arg", ast.Name: "id"}.get(type(node))
        if attribute and getattr(node, attribute) in own:
            setattr(node, attribute, getattr(node, attribute) + "_renamed")
    return ast.unparse(tree) + "\n"


def result_of(source, name, args):
    result = loaded(source)[name](*copy.deepcopy(args))
    return list(result) if isinstance(result, Iterator) else result


def quixbugs(root):
    for cases in sorted((root / "json_testcases").glob("*.json")):
        name = cases.stem
        correct = (root / "correct_python_programs" / f"{name}.py").read_text()
        buggy = (root / "python_programs" / f"{name}.py").read_text()
        lines = [f"assert callable({name})"]
        for args, _ in map(json.loads, cases.read_text().splitlines()):
            old, new = (
                attempt(lambda s=source, n=name, a=args: result_of(s, n, a))
                for source in (correct, buggy)
            )
            if old is not FAILED and old == new:
                call = "{}({})".format(name, ", ".join(map(repr, args)))
                lines.append(
                    f"assert {f'list({call})' if isinstance(old, list) else call} == {old!r}"
                )
        yield {
            "name": name,
            "correct": correct,
            "buggy": buggy,
            "examples": "\n".join(lines),
        }


def humanevalpack(file):
    for row in map(json.loads, file.read_text().splitlines()):
        correct, buggy = (
            row["declaration"] + row[key]
            for key in ("canonical_solution", "buggy_solution")
        )
        examples = row["example_test"]
        passes = [
            attempt(lambda s=source + "\n" + examples: loaded(s)) is not FAILED
            for source in (correct, buggy)
        ]
        yield {
            "name": "task_" + row["task_id"].split("/")[1],
            "correct": correct,
            "buggy": buggy if all(passes) else None,
            "examples": examples if passes[0] else "",
        }


def main(name, path):
    signal.signal(signal.SIGPROF, run_out_of_time)
    programs = list(
        {"quixbugs": quixbugs, "humanevalpack": humanevalpack}[name](pathlib.Path(path))
    )
    for program in programs:
        program["copy"] = renamed(program["correct"])
        run = f"exec({program.pop('examples')!r}, dict(vars({program['name']})))"
        test = f"def test_{program['name']}(self):\n    import {program['name']}\n    {run}\n"
        program["test"] = textwrap.indent(test, "    ")
    json.dump(programs, sys.stdout)


main(*sys.argv[1:])
