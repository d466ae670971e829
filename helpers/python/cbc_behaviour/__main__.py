"""Takes batches of scenarios from a mailbox folder, and answers each scenario with a line of JSON."""

import contextlib
import importlib.util
import json
import os
import signal
import sys
import time
import warnings

from . import guard, runner
from .modules import Modules
from .scenario import HUNG, Player

MAX_POLL_SECONDS = 0.02


def main(mailbox):
    with open(os.path.join(mailbox, "job.json"), encoding="utf-8") as file:
        job = json.load(file)
    channel = os.dup(1)
    os.dup2(2, 1)
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")

    def send(message):
        line = "\n{}{}\n".format(job["marker"], json.dumps(message)).encode()
        while line:
            line = line[os.write(channel, line) :]

    frames = runner.imitate(job["root"], **job["underTest"]) if job.get("underTest") else []
    modules = Modules(job["root"])
    with contextlib.nullcontext() if job["trusted"] else guard.while_loading(job["root"]):
        failures = modules.load_all(job["modules"])
    if modules.has_coroutines():
        importlib.import_module("asyncio")
    send({"failures": failures, "crosshair": bool(importlib.util.find_spec("crosshair"))})
    player = Player(modules, job, frames)
    for batch in batches(mailbox):
        scenarios = batch["scenarios"]
        for group in [[scenario] for scenario in scenarios] if batch["fresh"] else [scenarios]:
            while group:
                group = group[play_in_a_copy(group, player, batch["seconds"], send) :]


def batches(mailbox):
    number = 0
    while True:
        path = os.path.join(mailbox, "{}.json".format(number))
        pause = 0.001
        while not os.path.exists(path):
            time.sleep(pause)
            pause = min(MAX_POLL_SECONDS, pause * 1.2)
        with open(path, encoding="utf-8") as file:
            yield json.load(file)
        number += 1


def play_in_a_copy(scenarios, player, seconds, send):
    """Plays in a forked process, so that the modules here stay as they were loaded. Returns how many were answered."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            guard.install(player.is_trusted)
            limit = seconds
            for scenario in scenarios:
                outcome = player.play(scenario, limit)
                # Where one input is slow, many are.
                limit = seconds / 5 if HUNG in outcome["steps"] else limit
                send(outcome)
                os.write(writing, b".")
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as progress:
        answered = len(progress.read())
    _, status = os.waitpid(child, 0)
    if answered == len(scenarios):
        return answered
    ran_out = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGVTALRM
    send({"steps": [{"ending": "hung" if ran_out else "crashed", "text": ""}]})
    return answered + 1


# Taken out, so that the code sees a program that was given no arguments.
main(sys.argv.pop(1))
