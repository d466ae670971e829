"""Turns a live value into a recipe that makes it again. src/core/behaviour/value.ts has their form."""

import ast
import builtins
import collections
import datetime
import decimal
import enum
import fractions
import functools
import inspect
import linecache
import os
import pathlib
import sys
import uuid

MAX_PARTS = 400
MAX_TEXT_CHARS = 2000
STAND_IN = "lambda *args, **named: args[0] if args else None"
SPECIAL_FLOATS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}

# The arguments that make a value of a well-known type again.
ARGUMENTS = {
    decimal.Decimal: lambda value: [str(value)],
    uuid.UUID: lambda value: [str(value)],
    fractions.Fraction: lambda value: [value.numerator, value.denominator],
    complex: lambda value: [value.real, value.imag],
    range: lambda value: [value.start, value.stop, value.step],
    bytearray: lambda value: [bytes(value)],
    collections.deque: lambda value: [list(value), value.maxlen],
    collections.OrderedDict: lambda value: [dict(value)],
    collections.Counter: lambda value: [dict(value)],
    collections.defaultdict: lambda value: [value.default_factory, dict(value)],
    pathlib.PosixPath: lambda value: [str(value)],
    pathlib.PurePosixPath: lambda value: [str(value)],
    datetime.date: lambda value: [value.year, value.month, value.day],
    datetime.time: lambda value: [value.hour, value.minute, value.second, value.microsecond, value.tzinfo],
    datetime.datetime: lambda value: [*value.timetuple()[:6], value.microsecond, value.tzinfo],
    datetime.timedelta: lambda value: [value.days, value.seconds, value.microseconds],
    datetime.timezone: lambda value: [value.utcoffset(None)],
    object: lambda value: [],
}


class NoRecipe(Exception):
    pass


class Cook:
    """Writes the recipes of one call's arguments."""

    def __init__(self, root, origins):
        self.root = root
        self.origins = origins
        self.parts = 0

    def __call__(self, value):
        self.parts += 1
        kind = type(value)
        if self.parts > MAX_PARTS or (kind in (str, bytes) and len(value) > MAX_TEXT_CHARS):
            raise NoRecipe
        if value is None:
            return {"kind": "source", "text": "None"}
        if kind is bool:
            return {"kind": "bool", "is": value}
        if kind in (int, float):
            return {"kind": kind.__name__, "text": SPECIAL_FLOATS.get(repr(value), repr(value))}
        if kind in (str, bytes):
            return (
                {"kind": "string", "text": value} if kind is str else {"kind": "bytes", "text": value.decode("latin1")}
            )
        if kind in (list, tuple, set, frozenset):
            return {"kind": "sequence", "type": kind.__name__, "items": [self(item) for item in value]}
        if kind is dict:
            return {"kind": "mapping", "type": "plain", "pairs": [[self(key), self(value[key])] for key in value]}
        if kind in ARGUMENTS:
            return self.built(kind, ARGUMENTS[kind](value), {})
        if isinstance(value, enum.Enum):
            owner = self.reference(kind)
            return {"kind": "reference", "to": {**owner, "name": "{}.{}".format(owner["name"], value.name)}}
        if isinstance(value, type) or inspect.isroutine(value):
            return self.function(value)
        return self.instance(value)

    def built(self, maker, args, named):
        return {"kind": "built", "maker": self.reference(maker), "args": self(tuple(args)), "named": self(named)}

    def reference(self, thing):
        module = sys.modules.get(getattr(thing, "__module__", None))
        name = getattr(thing, "__qualname__", "<")
        if (
            module is None
            or functools.reduce(lambda it, part: getattr(it, part, None), name.split("."), module) is not thing
        ):
            raise NoRecipe
        file = getattr(module, "__file__", None) or ""
        if file.startswith(self.root + os.sep) and "site-packages" not in file:
            return {"module": os.path.relpath(file, self.root), "name": name}
        return {"module": "" if module is builtins else module.__name__, "name": name}

    def function(self, value):
        try:
            return {"kind": "reference", "to": self.reference(value)}
        except NoRecipe:
            return {"kind": "source", "text": lambda_source(getattr(value, "__code__", None)) or STAND_IN}

    def instance(self, value):
        """By the call that made it, or else by the attributes that are named as its constructor's parameters are."""
        if id(value) in self.origins:
            _, args, named = self.origins[id(value)]
            return {"kind": "built", "maker": self.reference(type(value)), "args": args, "named": named}
        named = {}
        for name, parameter in inspect.signature(type(value)).parameters.items():
            attribute = next((one for one in (name, "_" + name) if hasattr(value, one)), None)
            if attribute is not None and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                named[name] = getattr(value, attribute)
            elif parameter.default is parameter.empty:
                raise NoRecipe
        return self.built(type(value), [], named)


@functools.lru_cache(maxsize=None)
def lambda_source(code):
    """The text of a lambda that needs nothing from around it."""
    if code is None or code.co_name != "<lambda>" or code.co_freevars:
        return None
    text = "".join(linecache.getlines(code.co_filename))
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
            source = "({})".format(ast.get_source_segment(text, node))
            if names <= {*code.co_varnames, *dir(builtins)} and eval(source).__code__.co_names == code.co_names:
                return source[1:-1] if "\n" not in source else source
    return None
