"""Kills one run again and again, at random moments, and then lets it finish. Each start is a fork, to save imports."""

import json
import multiprocessing
import random
import sys
import time

import softgrade
from softgrade.training.trainer import Trainer


def train(settings, events):
    def announced(method, word):
        def call(*arguments, **options):
            events.send(word)
            method(*arguments, **options)
            events.send(f"{word} done")

        return call

    Trainer.save, Trainer.update = announced(Trainer.save, "save"), announced(Trainer.update, "step")
    softgrade.fit(softgrade.make_config(**settings))


def start(settings):
    heard, events = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=train, args=(settings, events))
    child.start()
    events.close()
    return child, heard


def main(settings, kills):
    rng, outcomes, save_seconds = random.Random(0), [], None
    for number in range(kills):
        child, heard = start(settings)
        if save_seconds is None:  # The first start shows how long a save takes here.
            for word in ("save done", "save"):
                list(iter(heard.recv, word))
            began = time.monotonic()
            list(iter(heard.recv, "save done"))
            save_seconds = time.monotonic() - began
        list(iter(heard.recv, last := "save" if number % 3 else "step done"))
        time.sleep(rng.uniform(0, 1.2 * save_seconds if last == "save" else 0.01))
        child.kill()
        child.join()
        try:
            while True:
                last = heard.recv()
        except EOFError:
            outcomes.append({"status": child.exitcode, "during_a_save": last == "save"})
    child, heard = start(settings)
    child.join()
    print(json.dumps([*outcomes, {"status": child.exitcode, "during_a_save": False}]))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), int(sys.argv[2]))
