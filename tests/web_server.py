"""The page's server with scripted models, in a thread or (as `python -m tests.web_server FOLDER`) in a process."""

import http.client
import json
import socket
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import uvicorn

from softgrade.errors import SoftgradeError
from softgrade.progress import Progress
from softgrade.verification.loading import InTurn
from softgrade.verification.rules import Rules
from softgrade.web.app import create_app
from softgrade.web.models import Models
from softgrade.web.server import serve
from softgrade.web.workspace import Workspace
from tests.scripted import ScriptedEngine, Trusting

MODIFY = "Rivers continuously modify the landscape through a process known as erosion."
TRAVELS = "As water travels downhill, it loosens fragments of rock and transports them considerable distances."
DEPOSITS = "Eventually the river deposits this sediment, creating fertile soil for agriculture."
CANYON = "The Colorado River required approximately 6 million years to excavate the Grand Canyon."
HANDOUT = f"# Rivers\n\n{MODIFY} {TRAVELS}\n\n{DEPOSITS}\n\n## Canyons\n\n{CANYON}\n"  # Indexes 1, 2, 3 and 5.

CHANGE = "Rivers keep changing the land. This is called erosion."
THROWS = "As water runs downhill, it loosens bits of rock. It throws them a long way."
MUD = "In time the river drops this mud. That makes good soil for farms."
DIRT = "In time the river leaves this dirt. That makes good soil for growing food."
TOOK = "The Colorado River took about 6 million years to excavate the Grand Canyon."
DIG = "The Colorado River took about 6 million years. It dug the Grand Canyon."
SCRIPT = {
    MODIFY: [CHANGE, "Rivers keep changing the landscape through a process known as erosion."],
    TRAVELS: [THROWS],
    DEPOSITS: [MUD, DIRT],
    CANYON: [TOOK, DIG],
}
# The first is used but flagged. The others are too doubtful to use, and so are only suggested.
DOUBTS = {"throws": 0.2, "drops this mud": 0.4, "leaves this dirt": 0.45, "It dug": 0.35, "eats": 0.8}
PATIENCE = 60  # Seconds. Nothing should take as long, even on a busy machine.


class GatedEngine(ScriptedEngine):
    """It waits at any of the texts in `held`, until `gate` is set. `fails` is raised in place of an answer."""

    def __init__(self, script):
        super().__init__(script)
        self.held, self.gate, self.is_held, self.fails = set(), threading.Event(), threading.Event(), None

    def generate(self, requests):
        if any(request.text in self.held for request in requests):
            self.is_held.set()
            assert self.gate.wait(PATIENCE)
        if self.fails:
            raise self.fails
        return super().generate(requests)


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def eventually(find):
    """The first true result of `find`."""
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Client:
    """A program that calls the API."""

    def __init__(self, port):
        self.port = port
        self.address = f"http://127.0.0.1:{port}/"

    def send(self, method, path, body=None, headers=None, **query):
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, f"{path}?{urlencode(query, doseq=True)}", body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, **query):
        reply = self.send("GET", path, **query)
        assert reply.status == 200, reply.body
        return reply.json

    def post(self, path, body=None, **query):
        reply = self.send("POST", path, body, **query)
        assert reply.status in (200, 201), reply.body
        return reply.json

    def upload(self, data=HANDOUT, name="rivers.md"):
        """The new draft's path."""
        return (
            "/api/drafts/" + self.post("/api/drafts", data.encode() if isinstance(data, str) else data, name=name)["id"]
        )

    def started(self, data=HANDOUT, name="rivers.md", grades=(3, 5, 7), **plan):
        draft = self.upload(data, name)
        self.post(f"{draft}/start", {"grades": grades, **plan})
        return draft

    def leveled(self, *arguments, **options):
        draft = self.started(*arguments, **options)
        self.wait_for(draft, "done")
        return draft

    def wait_for(self, draft, state):
        eventually(lambda: self.get(draft)["state"] == state)

    def change(self, draft, index, grade, text, **more):
        return self.send(
            "POST", f"{draft}/changes", {"sentences": [{"index": index, "grade": grade, "text": text, **more}]}
        )

    def choice(self, draft, index, grade):
        return self.get(f"{draft}/sentences", start=index, count=1)[0]["choices"][str(grade)]

    def version(self, draft, grade):
        return self.send("GET", f"{draft}/export", format="text", grade=grade).body.decode()


class Server(Client):
    """In a thread. Clear `downloaded` to hold the download half way; set `has_verifier` false to have none."""

    def __init__(self, folder):
        self.folder, self.engine = folder, GatedEngine(dict(SCRIPT))
        self.downloaded, self.has_verifier, self.sends_text_to = threading.Event(), True, None
        self.downloaded.set()
        self.port, self._thread = 0, None

    def start(self):
        """After a `stop`, it has the same port again."""
        listener = socket.create_server(("127.0.0.1", self.port))
        super().__init__(listener.getsockname()[1])
        config = uvicorn.Config(create_app(Workspace(self.folder, self.models())), log_config=None, ws="none")
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        if self.downloaded.is_set():
            eventually(lambda: self.get("/api/status")["models"]["state"] != "loading")
        return self

    def stop(self):
        if self._thread:
            self._server.should_exit = True
            self._thread.join()
            self._thread = None

    def close(self):
        self.engine.gate.set()
        self.downloaded.set()
        self.stop()

    def models(self):
        return Models(self._load_engine, range(2, 10), self._load_verifier, self.sends_text_to)

    def _load_engine(self, on_progress):
        on_progress(Progress("downloading", 0, 3_900_000_000, "Downloading the models, once: 3.9 GB."))
        on_progress(Progress("downloading", 1_200_000_000, 3_900_000_000))
        assert self.downloaded.wait(PATIENCE)
        return self.engine

    def _load_verifier(self, on_progress):
        if not self.has_verifier:
            raise SoftgradeError("cannot download the verifier: there is no connection")
        return InTurn(Rules(), Trusting(DOUBTS))


if __name__ == "__main__":
    # It never gets past the last passage, so that it can be killed in the middle of its work.
    stuck = Server(Path(sys.argv[1]))
    stuck.engine.held = {CANYON}
    serve(stuck.folder, stuck.models(), 0, lambda address: print(address, flush=True))
