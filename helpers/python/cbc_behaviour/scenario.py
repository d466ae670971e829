"""Plays one scenario, and observes each of its calls."""

import collections
import contextlib
import dis
import functools
import inspect
import io
import os
import sys

from . import guard, runner
from .describe import MAX_YIELDS, Describer

MISUSES = (TypeError, AttributeError, NameError, RecursionError, MemoryError)
HUNG = {"ending": "hung", "text": ""}
RAISE = dis.opmap["RAISE_VARARGS"]


@functools.lru_cache(maxsize=4096)
def compiled(source):
    return compile(source, "<input>", "eval")


class Player:
    def __init__(self, modules, job, frames):
        self.modules = modules
        self.frames = frames
        self.describe = Describer(job["root"], job["hidden"])
        self.watched = {os.path.join(job["root"], path): path for path in job["watched"]}
        self.is_trusted = job["trusted"]
        self.entered = set()
        self.steps_taken = collections.Counter()

    def play(self, scenario, seconds):
        self.steps_taken.clear()
        scope = {"_find": self.modules.find, "subject": None}
        observations, results = [], []
        for instruction in scenario:
            observation, result = self.observe(instruction, scope, seconds)
            observations.append(observation)
            if type(result) in (list, dict, set):
                results.append((observation, result, self.describe(result)))
            if observation["ending"] != "returned" and (instruction["starts"] or observation["ending"] != "raised"):
                break
        for observation, result, at_first in results if observations[-1:] != [HUNG] else ():
            if self.describe(result) != at_first:
                observation["later"] = self.describe(result)
        return {"steps": observations, **self.coverage()}

    def observe(self, instruction, scope, seconds):
        guard.attempts.clear()
        try:
            guard.Clock.start(seconds)
            try:
                observed = self.call(instruction, scope)
            finally:
                guard.Clock.stop()
        except (guard.Interruption, Exception) as error:
            observed = {"ending": "void", "text": "its arguments could not be made ({})".format(summary(error))}, None
        if guard.attempts:
            return {"ending": "void", "text": "it acts on the world outside ({})".format(guard.attempts[0])}, None
        return (dict(HUNG), None) if guard.Clock.ran_out else observed

    def call(self, instruction, scope):
        args = scope["_args"] = [eval(compiled(source), scope) for source in instruction["args"]]
        before = [self.describe(arg) for arg in args]
        printed = io.StringIO()
        result = None
        self.entered.clear()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
            try:
                sys.settrace(self.trace_call)
                result, prefix = settled(runner.evaluate(compiled(instruction["code"]), scope, self.frames))
                observation = {"ending": "returned", "text": prefix + self.describe(result, consume=True)}
            except (Exception, SystemExit) as error:
                observation = failure(error, instruction["function"] in self.entered)
            finally:
                sys.settrace(None)
        after = [self.describe(arg) for arg in args]
        if after != before:
            observation["args"] = [None if now == then else now for now, then in zip(after, before)]
        if printed.getvalue():
            observation["printed"] = self.describe(printed.getvalue())
        if instruction["starts"]:
            scope["subject"] = result
        else:
            observation["receiver"] = self.describe(scope["subject"])
        return observation, result

    def trace_call(self, frame, event, arg):
        path = self.watched.get(frame.f_code.co_filename)
        if path is None:
            return None
        self.entered.add(frame.f_code.co_name)
        previous = 0
        steps_taken = self.steps_taken

        def trace_line(frame, event, arg):
            nonlocal previous
            if event == "line":
                steps_taken[path, previous, frame.f_lineno] += 1
                previous = frame.f_lineno
            return trace_line

        return trace_line

    def coverage(self):
        lines = collections.defaultdict(set)
        for path, _, line in self.steps_taken:
            lines[path].add(line)
        trail = [hash((step, min(count, 8).bit_length())) % 2**31 for step, count in self.steps_taken.items()]
        return {"lines": {path: list(ran) for path, ran in lines.items()}, "trail": trail}


def settled(result):
    """What an awaitable or an asynchronous iterator comes to, and a word that says that it was one."""
    if not (inspect.isawaitable(result) or inspect.isasyncgen(result)):
        return result, ""
    import asyncio

    async def gather():
        if inspect.isawaitable(result):
            return await result
        items = []
        async for item in result:
            items.append(item)
            if len(items) == MAX_YIELDS:
                break
        return iter(items)

    return asyncio.run(gather()), "awaited "


def summary(error):
    try:
        return "{}: {}".format(type(error).__name__, error)[:300]
    except Exception:
        return type(error).__name__


def is_violation(error):
    """The libraries also raise errors of their own when a condition cannot be evaluated."""
    return error.__cause__ is None or isinstance(error, AssertionError)


def failure(error, has_begun):
    trace = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    is_deliberate = trace.tb_frame.f_code.co_code[trace.tb_lasti] == RAISE
    is_contract = trace.tb_frame.f_globals.get("__name__", "").split(".")[0] in ("icontract", "deal")
    return {
        **({"contract": "broken" if has_begun else "unmet"} if is_contract and is_violation(error) else {}),
        "ending": "raised",
        "text": type(error).__name__,
        "message": summary(error),
        "misuse": isinstance(error, MISUSES) and not is_deliberate,
    }
