"""Writes down the calls that a project's tests make. cbc adds a call of `watch` to the end of each module."""

import collections
import functools
import inspect
import json
import os
import threading

from .recipes import Cook

MAX_CALLS = 2000
MAX_STEPS = 12

# Read at once, since tests patch the environment.
FOLDER = os.environ.get("CBC_CALLS")
ROOT = os.environ.get("CBC_CALLS_ROOT", "")

counts = collections.Counter()
origins = {}
kept = []
state = threading.local()


def watch(namespace, path, names):
    for name in names if FOLDER else ():
        owner, _, method = name.partition(".")
        thing = namespace.get(owner)
        if method:
            found = inspect.getattr_static(thing, method, None)
            if isinstance(found, (staticmethod, classmethod)):
                skipped = int(isinstance(found, classmethod))
                setattr(thing, method, type(found)(recorded(found.__func__, path, name, None, skipped)))
        elif isinstance(thing, type):
            watch_class(thing, path, name)
        elif callable(thing):
            namespace[name] = recorded(thing, path, name, None, 0)


def watch_class(kind, path, name):
    protocols = ("__init__", "__getitem__", "__setitem__", "__delitem__", "__contains__", "__call__")
    for member in dir(kind):
        found = inspect.getattr_static(kind, member, None)
        if inspect.isfunction(found) and (member in protocols or not member.startswith("_")):
            setattr(kind, member, recorded(found, path, name, "constructor" if member == "__init__" else member, 1))


def recorded(function, path, name, member, skipped):
    def note(args, named):
        # Making a recipe may run the project's code, which must neither be recorded nor fail the test.
        if getattr(state, "is_busy", False):
            return
        state.is_busy = True
        try:
            write(path, name, member, args[0] if member else None, args[skipped:], named)
        except Exception:
            pass
        finally:
            state.is_busy = False

    if inspect.iscoroutinefunction(function):

        async def wrapper(*args, **named):
            note(args, named)
            return await function(*args, **named)
    else:

        def wrapper(*args, **named):
            note(args, named)
            return function(*args, **named)

    for attribute in ("cache_clear", "cache_info"):
        if hasattr(function, attribute):
            setattr(wrapper, attribute, getattr(function, attribute))
    return functools.wraps(function)(wrapper)


def write(path, name, member, receiver, args, named):
    key = (path, name, member)
    counts[key] += 1
    counts[id(receiver), name] += 1
    if counts[key] > MAX_CALLS or (member and counts[id(receiver), name] > MAX_STEPS):
        return
    cook = Cook(ROOT, origins)
    args, named = cook(tuple(args)), cook(named)
    if member:
        # Held on to, so that no other object comes to have its id.
        kept.append(receiver)
    if member == "constructor":
        origins.setdefault(id(receiver), (receiver, args, named))
    call = {"path": path, "name": name, "member": member, "receiver": id(receiver), "args": args, "named": named}
    descriptor = os.open(os.path.join(FOLDER, "{}.ndjson".format(os.getpid())), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.write(descriptor, (json.dumps(call) + "\n").encode())
    os.close(descriptor)
