"""What a teacher waits for on the page, timed through its JSON API with the models loaded. Run it on a quiet machine.

python -m experiments.speed.page [--model NAME]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from time import perf_counter, sleep
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from experiments.speed.texts import next_text
from softgrade.cli.terminal import print_table
from softgrade.corpus.starter import ladders
from softgrade.errors import SoftgradeError

_GRADES = [3, 5, 7]
_POLL = 0.1  # Seconds. The page itself asks every half second.

Times = dict[str, list[float]]


class Api:
    """The server at `address`."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._opener = build_opener(ProxyHandler({}))

    def get(self, path: str) -> Any:
        return json.loads(self.send(path, None))

    def post(self, path: str, body: object = None) -> Any:
        return json.loads(self.send(path, json.dumps(body).encode()))

    def send(self, path: str, body: bytes | None) -> bytes:
        request = Request(f"{self._address}api{path}", body, {"Content-Type": "application/json"})
        with self._opener.open(request) as response:
            return response.read()

    def upload(self, text: str) -> str:
        """The new draft's path."""
        return "/drafts/" + json.loads(self.send("/drafts?name=text.txt", text.encode()))["id"]

    def change(self, draft: str, index: int, text: str) -> None:
        self.post(f"{draft}/changes", {"sentences": [{"index": index, "grade": _GRADES[0], "text": text}]})


def _originals(split: str) -> Iterator[str]:
    return (ladder.original for ladder in ladders(split))


def _timed(times: Times, name: str, call: Callable[..., Any], *arguments: object) -> Any:
    started = perf_counter()
    result = call(*arguments)
    times[name].append(perf_counter() - started)
    return result


def _wait_for_models(api: Api) -> None:
    while (models := api.get("/status")["models"])["state"] == "loading":
        sleep(_POLL)
    if models["state"] == "failed":
        raise SoftgradeError(models["message"])


def _wait_for_first_passage(api: Api, draft: str, states: Sequence[str]) -> None:
    while api.get(f"{draft}/sentences?count=1")[0]["state"] not in states:
        if problem := api.get(draft)["problem"]:
            raise SoftgradeError(problem)
        sleep(_POLL)


def _handout(api: Api, text: str, times: Times) -> str:
    """Times its first passage from the moment it is started, and gives its path once all of it is done."""
    draft = api.upload(text)
    started = perf_counter()
    api.post(f"{draft}/start", {"grades": _GRADES})
    for name, states in (("first choices", ("improving", "finished")), ("finished", ("finished",))):
        _wait_for_first_passage(api, draft, states)
        times[f"first passage, {name}"].append(perf_counter() - started)
    while api.get(draft)["state"] == "leveling":
        sleep(_POLL)
    times["whole handout"].append(perf_counter() - started)
    return draft


def _recheck(api: Api, draft: str, count: int, times: Times, name: str, ending: str) -> None:
    """Each edit is new, and passes the rules, so that the learned verifier has to read it."""
    for sentence in api.get(f"{draft}/sentences?count={count}"):
        edit = sentence["source"].rstrip(".") + ending
        _timed(times, name, api.change, draft, sentence["index"], edit)
        sleep(0.7)  # Leveling is then at some other point of its work.


def _chapter(api: Api, text: str, handout: str, arguments: argparse.Namespace, times: Times) -> None:
    """The requests that the page makes of a long draft, while that is being leveled."""
    draft = _timed(times, "chapter: upload", api.upload, text)
    outline = _timed(times, "chapter: outline", api.get, f"{draft}/outline")
    _timed(times, "chapter: start", api.post, f"{draft}/start", {"grades": _GRADES})
    _wait_for_first_passage(api, draft, ["finished"])
    _recheck(api, handout, arguments.edits, times, "recheck, while leveling", " today.")
    sleep(arguments.settle)

    sentence_count = outline["paragraphs"][-1]["stop"]
    for index in range(0, sentence_count, max(sentence_count // arguments.edits, 1)):
        revision = _timed(times, "chapter: summary", api.get, draft)["revision"]
        _timed(times, "chapter: what changed", api.get, f"{draft}?since={revision}")
        block = _timed(times, "chapter: 40 sentences", api.get, f"{draft}/sentences?start={index}&count=40")
        _timed(times, "chapter: open a sentence", api.get, f"{draft}/sentences/{index}?grade={_GRADES[0]}")
        _timed(times, "chapter: pick a wording", api.change, draft, index, block[0]["source"])
        _timed(times, "chapter: next suggestion", api.get, f"{draft}/suggestion?grade={_GRADES[0]}")
    _timed(times, "chapter: glossary", api.get, f"{draft}/glossary?grade={_GRADES[0]}")
    _timed(times, "chapter: three Word files", api.send, f"{draft}/export?format=docx", None)
    summary = api.get(draft)
    print(f"The chapter was {summary['share_done']:.0%} leveled, and its state was {summary['state']}.")


def _measure(api: Api, arguments: argparse.Namespace) -> Times:
    times: Times = defaultdict(list)
    _timed(times, "load the models", _wait_for_models, api)
    unseen = _originals("valid")
    for _ in range(arguments.rounds):
        handout = _handout(api, next_text(unseen, arguments.handout_words), times)
    _recheck(api, handout, arguments.edits, times, "recheck, idle", " again.")
    _chapter(api, next_text(_originals("train"), arguments.chapter_words), handout, arguments, times)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="default: that of softgrade serve")
    parser.add_argument("--rounds", type=int, default=3, help="handouts to level")
    parser.add_argument("--edits", type=int, default=8, help="times to make each quick request")
    parser.add_argument("--handout-words", type=int, default=300)
    parser.add_argument("--chapter-words", type=int, default=20_000)
    parser.add_argument("--settle", type=float, default=30, help="seconds to level the chapter before its requests")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as drafts:
        flags = ["--no-browser", "--port", "0", "--drafts", drafts]
        flags += ["--model", arguments.model] if arguments.model else []
        server = subprocess.Popen([sys.executable, "-m", "softgrade.serve", *flags], stdout=subprocess.PIPE, text=True)
        try:
            assert server.stdout
            times = _measure(Api(server.stdout.readline().split()[-1]), arguments)
        finally:
            server.terminate()
            _, server.returncode, usage = os.wait4(server.pid, 0)

    rows = [[name, len(each), f"{median(each):.2f}", f"{max(each):.2f}"] for name, each in times.items()]
    print_table(["seconds", "times", "median", "slowest"], rows)
    print(f"The server's peak memory was {usage.ru_maxrss * 1024 / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
