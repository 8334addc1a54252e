"""No work is lost: drafts outlast a killed server, a second server, and a new way of splitting sentences."""

import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade.documents.formats import parse_document
from softgrade.leveling.draft import Draft
from softgrade.web.draft_file import StoredSentence
from softgrade.web.restoring import restore
from tests.web_server import CANYON, CHANGE, TOOK, Client, Server, eventually

OWN = "Water takes bits of rock far away."


@pytest.fixture
def server(tmp_path):
    made = Server(tmp_path)
    yield made
    made.close()


def test_a_killed_server_loses_nothing_and_a_second_one_is_turned_away(server, tmp_path, cli, pytestconfig):
    command = [sys.executable, "-m", "tests.web_server", tmp_path]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True) as process:
        try:
            first = Client(urlsplit(process.stdout.readline().strip()).port)
            draft = first.started()
            eventually(lambda: first.get(f"{draft}/sentences")[1]["state"] == "finished")
            first.change(draft, 2, 3, OWN, approved=True)
            first.post(f"{draft}/changes", {"glossary": [{"term": "rock", "action": "define", "definition": "stone"}]})
            before = first.get(f"{draft}/sentences", count=5)
            assert first.choice(draft, 5, 3)["text"] == CANYON

            second = cli("serve", "--drafts", tmp_path, "--no-browser", "--port", 0)
            assert second.status == 2 and f"already running at {first.address}" in second.err
        finally:
            process.kill()

    server.start()
    assert server.get(f"{draft}/sentences", count=5) == before
    assert {"term": "rock", "definition": "stone"} in server.get(f"{draft}/glossary", grade=3)
    server.wait_for(draft, "done")
    assert server.choice(draft, 5, 3)["text"] == TOOK


def test_a_port_that_is_taken_and_a_model_that_is_not_there_are_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = cli("serve", "--drafts", tmp_path, "--no-browser", "--port", port)
    assert outcome.status == 2 and f"cannot use port {port}" in outcome.err
    outcome = cli("serve", "--drafts", tmp_path, "--no-browser", "--model", "t6")
    assert outcome.status == 2 and "t6" in outcome.err


def test_a_draft_of_format_1_opens_with_its_edits(server, pytestconfig):
    shutil.copy(pytestconfig.rootpath / "tests/format_1/rivers.softgrade", server.folder)
    server.start()
    draft = "/api/drafts/rivers"
    assert [server.choice(draft, index, 3)["text"] for index in (1, 2)] == [CHANGE, OWN]
    alternatives = server.get(f"{draft}/sentences/2", grade=3)["alternatives"]
    assert ['"throws" may be wrong'] in [wording["doubts"] for wording in alternatives]
    assert {"term": "erosion", "definition": "wearing away"} in server.get(f"{draft}/glossary", grade=3)


def test_a_damaged_or_newer_draft_is_listed_with_its_reason_and_left_as_it_is(server):
    server.start()
    sound, newer = server.leveled(), server.leveled()
    server.stop()
    newer_file = server.folder / f"{newer.rsplit('/', 1)[1]}.softgrade"
    with closing(sqlite3.connect(newer_file)) as database:
        database.execute("PRAGMA user_version = 2")
    content = newer_file.read_bytes()
    (server.folder / "torn.softgrade").write_bytes(content[:300].replace(b"SQLite", b"broken"))

    server.start()
    problems = {f"/api/drafts/{draft['id']}": draft["problem"] for draft in server.get("/api/drafts")}
    assert problems[sound] is None
    assert "newer softgrade" in problems[newer] and "torn.softgrade" in problems["/api/drafts/torn"]
    assert server.send("GET", newer).status == 400
    assert newer_file.read_bytes() == content
    assert server.send("DELETE", "/api/drafts/torn").status == 204


def test_a_draft_that_is_deleted_while_it_is_leveled_stays_deleted(server):
    server.engine.held = {CANYON}
    draft = server.start().started()
    assert server.engine.is_held.wait(60)
    assert server.send("DELETE", draft).status == 204
    server.engine.gate.set()
    server.send("DELETE", server.leveled())
    assert server.send("GET", draft).status == 404
    assert list(server.folder.iterdir()) == []


def edited(source, text):
    return StoredSentence(source=source, rewrites=[{"text": text}], picked={3: text}, finished=True)


def restored(text, stored):
    draft = Draft(parse_document(text), [3])
    return draft, restore(draft, stored)


def test_sentences_that_are_now_one_keep_their_edits():
    stored = [edited("Consult Dr.", "Ask Dr."), edited("Lee immediately.", "Lee now."), edited("It hurts.", "Ouch.")]
    draft, notes = restored("Consult Dr. Lee immediately. It hurts.", stored)
    assert (draft.outputs(3), notes) == (["Ask Dr. Lee now.", "Ouch."], [])


def test_a_sentence_that_is_now_two_keeps_its_edit_and_is_flagged():
    source = "The feline slept. It was enormous."
    draft, notes = restored(source, [edited(source, "The cat slept. It was big.")])
    assert (draft.outputs(3), notes) == (["The cat slept.", "It was big."], [])
    assert [notice.code for notice in draft.notices(1, 3)] == ["check_meaning"]


def test_an_edit_with_no_place_is_quoted_in_a_note_and_the_others_follow_their_sentences():
    stored = [edited("Add 12 cups.", "Use 12 cups."), edited("Stir it rapidly.", "Stir it fast.")]
    draft, [note] = restored("A new start. Add half a cup. Stir it rapidly.", stored)
    assert draft.outputs(3) == ["A new start.", "Add half a cup.", "Stir it fast."]
    assert "Use 12 cups." in note


@given(st.lists(st.tuples(st.sampled_from(["Ants", "Bees"]), st.booleans(), st.booleans()), min_size=1, max_size=8))
def test_however_sentences_were_split_the_version_reads_as_before(plan):
    """The sentences repeat, so an edit could only too easily go to the wrong one."""
    old = []
    for name, is_edited, joins_the_last in plan:
        source, rewrite = f"{name} labor daily.", f"{name} {'work' if is_edited else 'labor'} daily."
        if joins_the_last and old:
            source, rewrite = (f"{last} {this}" for last, this in zip(old.pop(), (source, rewrite), strict=True))
        old.append((source, rewrite))
    draft, notes = restored(" ".join(source for source, _ in old), [edited(*pair) for pair in old])
    assert (" ".join(draft.outputs(3)), notes) == (" ".join(rewrite for _, rewrite in old), [])


def test_a_change_that_cannot_be_saved_is_not_shown_and_can_be_made_again(server, monkeypatch):
    def full_disk(*_):
        raise sqlite3.OperationalError("database or disk is full")

    server.start()
    draft = server.leveled()
    before = server.choice(draft, 2, 3)["text"]
    with monkeypatch.context() as patched:
        patched.setattr("softgrade.web.draft_file.DraftFile.save", full_disk)
        assert server.change(draft, 2, 3, OWN).status >= 400
    assert server.choice(draft, 2, 3)["text"] == before
    server.change(draft, 2, 3, OWN)
    assert server.choice(draft, 2, 3)["text"] == OWN
