"""Canonical text for a value: equal values read the same, whatever their addresses and private fields."""

import collections.abc as abc
import decimal
import enum
import hashlib
import inspect
import itertools
import re
import types

MAX_CHARS = 2000
MAX_DEPTH = 12
MAX_YIELDS = 200
SCALARS = (type(None), bool, float, complex, str, bytes, bytearray, range)


class Describer:
    def __init__(self, root, hidden):
        self.root = root
        self.hidden = set(hidden)

    def __call__(self, value, consume=False):
        """With `consume`, iterators are run to see what they give."""
        text = self.text(value, (), consume).replace(self.root, "<root>")
        text = re.sub(r" at 0x[0-9a-f]+", "", text) if " at 0x" in text else text
        if len(text) <= MAX_CHARS:
            return text
        return "{}… #{}".format(text[:MAX_CHARS], hashlib.sha1(text.encode(errors="replace")).hexdigest()[:12])

    def text(self, value, outer, consume):
        kind = type(value)
        if kind is int:
            return str(value) if value.bit_length() < 4000 else hex(value)
        if kind in SCALARS or isinstance(value, (enum.Enum, decimal.Decimal)):
            return repr(value)
        if id(value) in outer or len(outer) > MAX_DEPTH:
            return "..."

        def inner(part):
            return self.text(part, (*outer, id(value)), consume)

        if isinstance(value, list):
            return "[{}]".format(", ".join(map(inner, value)))
        if isinstance(value, tuple):
            return "({}{})".format(", ".join(map(inner, value)), "," if len(value) == 1 else "")
        if isinstance(value, (dict, types.MappingProxyType)):
            return "{%s}" % ", ".join(sorted("{}: {}".format(inner(key), inner(held)) for key, held in value.items()))
        if isinstance(value, (set, frozenset)):
            return "{%s}" % ", ".join(sorted(map(inner, value))) if value else "set()"
        if isinstance(value, type):
            return value.__name__
        if inspect.isroutine(value) or kind.__module__ == "functools":
            return "<function>"
        if isinstance(value, abc.Iterator):
            return "iter([{}])".format(", ".join(yielded(value, inner))) if consume else "<iterator>"
        if isinstance(value, BaseException):
            return "{}(...)".format(kind.__name__)
        if hasattr(value, "tolist") and kind.__module__ == "numpy":
            return "array({})".format(inner(value.tolist()))
        if not self.is_ours(kind) and kind.__repr__ is not object.__repr__:
            return repr(value)
        fields = ["{}={}".format(name, inner(held)) for name, held in self.public_fields(value)]
        is_nameless = kind.__name__.startswith("_") or kind.__name__ in self.hidden
        return "{}({})".format("" if is_nameless else kind.__name__, ", ".join(fields))

    def is_ours(self, kind):
        file = getattr(inspect.getmodule(kind), "__file__", None) or ""
        return file.startswith(self.root) and "site-packages" not in file

    def public_fields(self, value):
        slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
        names = {*getattr(value, "__dict__", ()), *slots} - self.hidden
        return [(name, getattr(value, name, None)) for name in sorted(names) if not str(name).startswith("_")]


def yielded(iterator, describe):
    texts = []
    try:
        for item in itertools.islice(iterator, MAX_YIELDS):
            texts.append(describe(item))
    except Exception as error:
        texts.append("raises {}".format(type(error).__name__))
    return texts
