"""The chat engine, against a scripted server on this machine, and against llama.cpp's."""

import io
import json
import pickle
import shutil
import ssl
import threading
from dataclasses import replace

import pytest

import softgrade
from softgrade.engines.chat import client
from softgrade.engines.chat.client import Destination
from softgrade.engines.chat.replies import rewrite_in
from softgrade.engines.loading import load_engine
from softgrade.engines.protocol import Candidate, Request
from softgrade.errors import SoftgradeError, SoftgradeWarning
from softgrade.models.hub import HubModel
from tests import real_server
from tests.loopback import Handler, serving

KEY = "sk-made-up-for-this-test"
REQUEST = Request(text="The feline slept.", grade=3)


def completion(text, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}).encode()


def scripted_server():
    class Server(Handler):
        answers = []  # The next ones: `answer`'s arguments, or a function of the handler.
        calls = []

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            self.calls.append({"path": self.path, "key": self.headers["Authorization"], **body})
            answer = self.answers.pop(0) if self.answers else (200, completion("The cat slept."))
            answer(self) if callable(answer) else self.answer(*answer)

        do_GET = do_POST

    return Server


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(client.KEY, KEY)
    with serving(handler := scripted_server()) as handler.address:
        handler.waits = []
        monkeypatch.setattr("time.sleep", handler.waits.append)
        yield handler


def ask(server, request=REQUEST):
    return load_engine("writer", endpoint=server.address).generate([request])[0]


def test_the_server_is_given_every_wish_and_the_key(server):
    wishes = {"before": "It was noon.", "after": "It woke.", "prefix": "The cat", "feedback": ("It loses noon.",)}
    request = replace(REQUEST, keep=("Slept",), avoid=("Kitty",), **wishes)
    assert ask(server, request) == [Candidate("The cat slept.")]
    (call,) = server.calls
    assert (call["path"], call["model"], call["key"]) == ("/v1/chat/completions", "writer", f"Bearer {KEY}")
    for part in ("It was noon. The feline slept. It woke.", "grade 3", "Slept", "kitty", "The cat", "It loses noon."):
        assert part in call["messages"][-1]["content"]


def test_replies_keep_their_requests_order(server):
    def by_sentence(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer(200, completion(body["messages"][-1]["content"].rpartition("Sentence: ")[2]))

    server.do_POST = by_sentence
    texts = [f"It has {number} legs." for number in range(20)]
    found = load_engine("writer", endpoint=server.address).generate([Request(text=text, grade=3) for text in texts])
    assert [best.text for (best,) in found] == texts


def test_a_refused_rewrite_is_asked_for_again_with_its_fault_named(server):
    source = "Approximately 40 enormous elephants subsequently departed from the reservation."
    server.answers += [(200, completion("About 50 big elephants then left the park."))] * 99
    assert softgrade.load("writer", endpoint=server.address).rewrite([source], 3)[0].output.count("50") == 0
    assert any("turns 40 into 50" in call["messages"][-1]["content"] for call in server.calls)


def test_a_busy_server_is_tried_again_when_it_says(server):
    server.answers += [(429, b"", {"Retry-After": "7"}), (503,), (200, completion("The cat slept."), {}, 10)]
    assert ask(server) == [Candidate("The cat slept.")]
    assert (len(server.calls), server.waits[0]) == (4, 7)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((429,), "answered 429: try again later"),
        ((429, b"", {"Retry-After": "86400"}), "try again later"),
        ((401, json.dumps({"error": {"message": f"Bad key {KEY}"}}).encode()), r"Bad key \[the key\].*API_KEY"),
        ((404, b'{"error": "no model named writer"}'), "no model named writer.*check --model"),
        ((200, b"<html>Welcome</html>"), "did not answer with a chat completion"),
        ((200, b'{"choices": []}'), "did not answer with a chat completion"),
        ((200, b" " * 2 * 10**6), "far too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_one_line_without_the_key(server, answer, message):
    server.answers += [answer] * 9
    with pytest.raises(SoftgradeError, match=message) as caught:
        ask(server)
    assert KEY not in str(caught.value) and "\n" not in str(caught.value)
    assert sum(server.waits) < 100


def test_a_slow_server_gets_a_second_try_and_no_third(server, monkeypatch):
    monkeypatch.setenv(client.TIMEOUT, "0.5")
    over = threading.Event()
    server.answers += [lambda handler: over.wait(30)] * 3
    with pytest.raises(SoftgradeError, match="no reply within 0.5 s"):
        ask(server)
    over.set()
    assert len(server.answers) == 1


def test_a_server_that_has_stopped_is_named():
    with serving(Handler) as address:
        engine = load_engine("writer", endpoint=address)
    with pytest.raises(SoftgradeError, match=f"{address} cannot be reached"):
        engine.generate([REQUEST])


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_nothing_goes_on_through_a_redirect(server, status):
    with serving(other := scripted_server()) as elsewhere:
        server.answers.append((status, b"", {"Location": f"{elsewhere}/v1/chat/completions"}))
        with pytest.raises(SoftgradeError, match="redirects"):
            ask(server)
    assert other.calls == []


def test_text_for_this_machine_does_not_go_through_a_proxy(server, monkeypatch):
    with serving(proxy := scripted_server()) as address:
        monkeypatch.setenv("http_proxy", address)
        monkeypatch.setenv("no_proxy", "")
        ask(server)
    assert (len(server.calls), proxy.calls) == (1, [])


def test_the_engine_holds_no_key(server):
    engine = load_engine("writer", endpoint=server.address)
    engine.generate([REQUEST])

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            return "context" if isinstance(value, ssl.SSLContext) else None  # From Python 3.12, an opener has one.

    stored = io.BytesIO()
    Pickler(stored).dump(engine)
    assert server.address.encode() in stored.getvalue()
    assert KEY.encode() not in stored.getvalue()


def test_a_cut_off_reply_is_flagged_unless_only_its_remarks_were_cut(server):
    server.answers += [(200, completion(text, "length")) for text in ("The cat", "The cat slept.\n\nNote: I have")]
    assert ask(server) + ask(server) == [Candidate("The cat", ended=False), Candidate("The cat slept.")]


def test_a_model_that_reasons_first_is_given_room(server):
    server.answers += [(200, completion(None, "length")), (200, completion("<think>Cat?</think>The cat slept."))]
    assert ask(server) == [Candidate("The cat slept.")]
    assert server.calls[1]["max_tokens"] > server.calls[0]["max_tokens"] + 1000


def test_more_candidates_are_sampled_and_are_distinct(server):
    server.answers += [(200, completion(text)) for text in ("A cat slept.", "A cat slept.", "The cat slept.")]
    assert [each.text for each in ask(server, replace(REQUEST, count=3, beam=3))] == ["A cat slept.", "The cat slept."]
    assert [call["temperature"] > 0 for call in server.calls] == [False, True, True]


@pytest.mark.parametrize(
    "reply",
    [
        "The cat slept.\nIt purred.",
        "Sure! Here's the sentence rewritten for grade 3:\n\nThe cat slept. It purred.\n\nLet me know if that helps!",
        "Certainly, here is a simpler version: “The cat slept. It purred.”",
        "**Rewritten sentence:** The **cat** slept. It purred.\n(Note: I changed a word.)",
        "```text\nThe cat slept. It purred.\n```",
        "1. The cat slept.\n2. It purred.\n\nThis version uses short words.",
        "<think>\nNote: easy.\n</think>\n\nSentence: The cat slept. It purred.\nSentence: The dog ran.",
        "The cat slept. It purred.\n\nOr:\n\nA cat napped.",
    ],
)
def test_chat_is_left_out(reply):
    assert rewrite_in(reply, "The feline slept, purring.") == "The cat slept. It purred."


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("Here is the sentence to copy: the feline slept.", "Here is the sentence to copy: the cat slept."),
        ("Certainly, the feline slept.", "Of course, the cat slept."),
        ("Naturally, the feline slept.", "Of course, the cat slept."),
        ('"Depart immediately."', '"Go now."'),
        ("Answer: the feline.", "Answer: the cat."),
        ("I was cold, and I used a blanket.", "I was cold.\nI used a blanket."),
        ("You will require these items: a pen and ink.", "Here is what you need: a pen and ink."),
        ("-5 is inferior to 2.", "-5 is less than 2."),
    ],
)
def test_text_that_only_looks_like_chat_stays(source, reply):
    assert rewrite_in(reply, source) == reply.replace("\n", " ")


@pytest.mark.parametrize(
    ("address", "url", "is_local"),
    [
        ("http://127.0.0.1:8080/", "http://127.0.0.1:8080/v1/chat/completions", True),
        (" http://[::1]:8080/v1/chat/completions/ ", "http://[::1]:8080/v1/chat/completions", True),
        ("school.example/api/v1?version=2", "https://school.example/api/v1/chat/completions?version=2", False),
        ("http://localhost.school.example/v1", "http://localhost.school.example/v1/chat/completions", False),
    ],
)
def test_an_address_is_read_as_people_give_it(address, url, is_local):
    assert (Destination.of(address).url, Destination.of(address).is_local) == (url, is_local)


@pytest.mark.parametrize("address", ["", "ftp://localhost", "http://localhost:port", "http://me:secret@localhost"])
def test_a_bad_address_is_refused_and_not_repeated(address):
    with pytest.raises(SoftgradeError, match="--endpoint must") as caught:
        Destination.of(address)
    assert "secret" not in str(caught.value)


def test_the_user_is_told_before_text_or_a_bare_key_would_leave_the_machine(monkeypatch):
    monkeypatch.setenv(client.KEY, KEY)
    reports = []
    with pytest.warns(SoftgradeWarning, match="unencrypted"):
        load_engine("writer", endpoint="http://school.example:8000/v1", on_progress=reports.append)  # Nothing is sent.
    assert [report.message for report in reports] == ["The text will be sent to http://school.example:8000."]


@pytest.mark.slow
def test_a_real_server(tmp_path, monkeypatch):
    pytest.importorskip("gguf")
    is_downloaded = all(map(HubModel(real_server.SMALLEST, "main").on_disk, real_server.FILES))
    if not shutil.which("llama-server") or not is_downloaded:
        pytest.skip(f"needs llama.cpp's llama-server, and {real_server.SMALLEST}: python -m tests.fetch_models")
    real_server.write_gguf(real_server.SMALLEST, tmp_path / "model.gguf")
    request = Request(text="Volcanoes erupt when molten rock ascends to the surface.", grade=3, before="Etna shook.")
    with real_server.llama_server(tmp_path / "model.gguf", KEY) as address:
        engine = load_engine("smollm2", endpoint=address)
        monkeypatch.setenv(client.KEY, "another")
        with pytest.raises(SoftgradeError, match="answered 401"):
            engine.generate([request])
        monkeypatch.setenv(client.KEY, KEY)
        ((best,),) = engine.generate([request])
        cut = client.Client(engine.destination, "smollm2").complete([{"role": "user", "content": "Hi"}], max_tokens=1)
    assert best.ended and "rock" in best.text
    assert not cut.ended
