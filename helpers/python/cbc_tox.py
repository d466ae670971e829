"""Runs the commands of tox's test environments, and installs nothing. Its arguments are the tox command.

tox says what each environment would run. One that it has made is used; else the packages at hand are.
"""

import configparser
import os
import re
import shlex
import subprocess
import sys

KEYS = ["commands_pre", "commands", "set_env", "change_dir", "env_dir"]
RUNS_TESTS = re.compile(r"(^|[\s/])(py\.?test|-m unittest)(\s|$)", re.M)
# cbc's reporter is loaded through these, so an environment's own value is added to ours.
SEPARATORS = {"PYTHONPATH": os.pathsep, "PYTEST_PLUGINS": ","}


def environments(command):
    own, passed = (command[: command.index("--")], command[command.index("--") :]) if "--" in command else (command, [])
    start = next(at for at, word in enumerate(own) if os.path.basename(word) == "tox") + 1
    flags = [word for word in own[start:] if not re.fullmatch(r"run(-parallel)?|r|p|-p|--parallel|-r|--recreate", word)]
    asked = own[:start] + ["config", "--colored", "no"] + flags + ["-k"] + KEYS + passed
    try:
        answer = subprocess.run(asked, stdout=subprocess.PIPE, text=True)
    except FileNotFoundError:
        print("tox: not found")
        sys.exit(127)
    sections = configparser.ConfigParser(interpolation=None)
    sections.read_string(
        answer.stdout[max(0, answer.stdout.find("[testenv:")) :] if "[testenv:" in answer.stdout else ""
    )
    if not sections.sections():
        print(answer.stdout)
    return [sections[name] for name in sections.sections() if "# Exception" not in sections[name]["commands"]]


def is_made(environment):
    return os.path.exists(os.path.join(environment["env_dir"], "bin", "python"))


def variables_of(environment):
    variables = dict(os.environ)
    for line in filter(None, environment["set_env"].splitlines()):
        name, _, value = line.partition("=")
        variables[name] = variables[name] + SEPARATORS[name] + value if name in SEPARATORS else value
    if is_made(environment):
        variables["PATH"] = os.path.join(environment["env_dir"], "bin") + os.pathsep + os.environ["PATH"]
    else:
        variables["VIRTUAL_ENV"] = os.environ.get("VIRTUAL_ENV", "")
    return variables


def run(environment):
    for line in filter(None, (environment["commands_pre"] + "\n" + environment["commands"]).splitlines()):
        command = line[2:] if line.startswith("- ") else line
        if not is_made(environment):
            command = re.sub(r"^python ", "python3 ", command.replace(environment["env_dir"] + "/bin/", ""))
        if re.search(r"\bpip3? install\b|\buv (sync|pip)\b", command):
            continue
        command = command.replace(" -m unittest", " -m cbc_unittest")
        os.makedirs(environment["change_dir"], exist_ok=True)
        words = ["env"] + shlex.split(command)
        code = subprocess.call(words, cwd=environment["change_dir"], env=variables_of(environment))
        if code != 0 and not line.startswith("- "):
            return code
    return 0


def main():
    # Environments that differ only in their Python or their packages would give each test several times.
    distinct = {}
    for one in sorted(environments(sys.argv[1:]), key=is_made, reverse=True):
        if RUNS_TESTS.search(one["commands"]):
            distinct.setdefault(
                one["commands"].replace(one["env_dir"], "").replace(one.name[len("testenv:") :], ""), one
            )
    if not distinct:
        sys.exit("No environment of tox runs pytest or unittest.")
    sys.exit(next(filter(None, [run(one) for one in distinct.values()]), 0))


main()
