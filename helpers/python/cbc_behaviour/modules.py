"""Finds the project's modules by their paths."""

import importlib
import importlib.util
import os
import sys
from linecache import getlines


class Modules:
    def __init__(self, root):
        self.root = root
        self.loaded = {}

    def load_all(self, paths):
        """Returns why each that failed did."""
        failures = {}
        for path in paths:
            try:
                self.load(path)
            except BaseException as error:
                failures[path] = "{}: {}".format(type(error).__name__, error)
        return failures

    def has_coroutines(self):
        """asyncio is too slow to import within the time of a call, or for code that has no use for it."""
        return any("async def" in line for file in self.loaded for line in getlines(os.path.join(self.root, file)))

    def find(self, module, name):
        return getattr(self.load(module), name)

    def load(self, module):
        if module not in self.loaded:
            is_path = module.endswith(".py")
            self.loaded[module] = import_file(self.root, module) if is_path else importlib.import_module(module)
        return self.loaded[module]


def import_file(root, path):
    file = os.path.join(root, path)
    top = os.path.dirname(file)
    while os.path.exists(os.path.join(top, "__init__.py")) and top != root:
        top = os.path.dirname(top)
    # A folder without __init__.py may still be a package, if the search path starts above it.
    above = [entry for entry in map(os.path.abspath, sys.path) if (top + os.sep).startswith(entry + os.sep)]
    home = max((entry for entry in above if entry.startswith(root)), key=len, default=top)
    if top not in sys.path:
        sys.path.append(top)
    parts = os.path.relpath(file, home)[: -len(".py")].split(os.sep)
    name = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    try:
        module = importlib.import_module(name)
        if os.path.samefile(getattr(module, "__file__", None) or root, file):
            return module
    except ModuleNotFoundError as error:
        if not (name + ".").startswith("{}.".format(error.name)):
            raise
    # Its name belongs to another module, or is no name at all.
    spec = importlib.util.spec_from_file_location("cbc_subject_{}".format(len(sys.modules)), file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
