"""Lists this interpreter's packages, or makes an environment that has all but some of them.

src/workspaces/packages/python.ts is the other end.
"""

import json
import os
import re
import site
import sys
import sysconfig
import venv
from importlib import metadata


def normal_name(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def site_folders():
    own = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
    return [folder for folder in sys.path if folder in own]


def distributions():
    found = [one for one in metadata.distributions(path=site_folders()) if one.metadata["Name"]]
    return {normal_name(one.metadata["Name"]): one for one in reversed(found)}


def requirements_of(distribution, with_extras):
    lines = [line for line in distribution.requires or [] if with_extras or not re.search(r"\bextra\b", line)]
    return {normal_name(re.match(r"[\w.-]*", line).group()) for line in lines}


def is_project(distribution):
    """The project's own install still lists what the checkout required."""
    return "dir_info" in json.loads(distribution.read_text("direct_url.json") or "{}")


def left_out(installed, changed, pinned):
    """Those that get another version, those that are removed, and those that only the removed ones needed."""
    gone = {name for name in changed - pinned if name in installed}
    while True:
        below = set().union(*(requirements_of(installed[name], False) for name in gone))
        orphans = (below & set(installed)) - pinned - gone
        if not orphans:
            break
        gone |= orphans
    while True:
        kept = [one for name, one in installed.items() if name not in gone and not is_project(one)]
        needed = set().union(*(requirements_of(one, False) for one in kept))
        needed |= set().union(*(requirements_of(one, True) for one in kept)) - changed
        if not gone & needed:
            return gone | (changed & pinned & set(installed))
        gone -= needed


def link_files(source, target, skipped):
    """File by file, so that an installer can replace any of them."""
    for folder, _, names in os.walk(source):
        place = os.path.join(target, os.path.relpath(folder, source))
        for name in names:
            if os.path.join(folder, name) not in skipped and not os.path.lexists(os.path.join(place, name)):
                os.makedirs(place, exist_ok=True)
                os.symlink(os.path.join(folder, name), os.path.join(place, name))


def copy_scripts(programs, skipped):
    """A script names its interpreter, and would otherwise run in the old environment."""
    source = sysconfig.get_path("scripts")
    for name in os.listdir(source) if os.path.isdir(source) else []:
        old, new = os.path.join(source, name), os.path.join(programs, name)
        if old in skipped or os.path.lexists(new) or not os.path.isfile(old):
            continue
        with open(old, "rb") as file:
            head = file.read(4096)
            start = re.match(rb"#!(\S*python\S*\n|/bin/sh\n'''exec' .*\n' '''\n)", head)
            if start:
                launcher = "#!/bin/sh\n'''exec' \"{}/python\" \"$0\" \"$@\"\n' '''\n".format(programs)
                with open(os.open(new, os.O_WRONLY | os.O_CREAT, 0o755), "wb") as copy:
                    copy.write(launcher.encode() + head[start.end() :] + file.read())
            elif sys.prefix != sys.base_prefix:
                os.symlink(old, new)


def clone(folder, changed, pinned):
    installed = distributions()
    dropped = [installed[name] for name in left_out(installed, set(changed), set(pinned))]
    files = [str(one.locate_file(file)) for one in dropped for file in one.files or []]
    # A folder that holds only bytecode would still import, as a namespace.
    caches = {os.path.join(os.path.dirname(file), "__pycache__") for file in files}
    files += [os.path.join(cache, name) for cache in caches if os.path.isdir(cache) for name in os.listdir(cache)]
    skipped = set(map(os.path.normpath, files))

    venv.create(folder, symlinks=True)
    packages = os.path.join(folder, "lib", "python{}.{}".format(*sys.version_info), "site-packages")
    for source in site_folders():
        link_files(source, packages, skipped)
    copy_scripts(os.path.join(folder, "bin"), skipped)


if sys.argv[1] == "list":
    print(json.dumps({name: one.version for name, one in distributions().items()}))
else:
    with open(sys.argv[2], encoding="utf-8") as request:
        clone(**json.load(request))
