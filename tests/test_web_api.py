"""The JSON API, as another program would call it."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade.errors import SoftgradeError
from softgrade.text.readability import fkgl
from softgrade.verification.protocol import Fault
from softgrade.web.marks import marked
from tests.web_server import CANYON, CHANGE, DIG, HANDOUT, MODIFY, THROWS, TOOK, TRAVELS, Server, eventually

MOVES = "As water runs downhill, it loosens bits of rock. It moves them a long way."


@pytest.fixture
def server(tmp_path):
    running = Server(tmp_path).start()
    yield running
    running.close()


def version_of(summary, grade):
    return next(version for version in summary["versions"] if version["grade"] == grade)


def test_a_new_draft_is_measured_and_offered_grades_below_its_own(server):
    text = f"{MODIFY} {TRAVELS}"
    draft = server.upload(text, "rivers.txt")
    assert server.get(draft)["level"] == pytest.approx(fkgl(text))
    outline = server.get(f"{draft}/outline")
    assert outline["words"] == len(text.split())
    assert len(outline["usual_grades"]) == 3 and max(outline["usual_grades"]) <= round(fkgl(text)) - 2
    assert "erosion" in outline["hard_words"]


def test_a_doubtful_rewrite_is_flagged_with_its_words_and_a_hard_one_is_told_apart(server):
    draft = server.leveled()
    lowest = version_of(server.get(draft), 3)
    assert (lowest["to_check"], lowest["still_hard"]) == ([2], [5])
    doubted = server.choice(draft, 2, 3)
    assert doubted["text"] == THROWS
    assert [piece["text"] for piece in doubted["pieces"] if piece["is_doubtful"]] == ["throws"]


@given(st.text("ab .,é😀\u0301_-", max_size=20), st.text("ab .,é😀\u0301_-", max_size=20), st.data())
def test_pieces_join_into_their_text_and_only_the_faults_places_are_doubtful(source, rewrite, data):
    source, rewrite = " ".join(source.split()), " ".join(rewrite.split())
    start, stop = sorted(data.draw(st.tuples(*[st.integers(0, len(rewrite))] * 2)))
    in_source, in_rewrite = marked(source, rewrite, [Fault("meaning", "", output=(start, stop))])
    assert "".join(piece.text for piece in in_source) == source
    assert "".join(piece.text for piece in in_rewrite) == rewrite
    if source != rewrite:
        assert "".join(piece.text for piece in in_rewrite if piece.is_doubtful) == rewrite[start:stop]


def test_a_typed_sentence_is_judged_and_measured_and_goes_into_its_version_only(server):
    draft = server.leveled()
    summary = server.change(draft, 2, 5, f"  {MOVES}\n").json["summary"]
    assert server.choice(draft, 2, 5)["verdict"] == "sound"
    assert MOVES in server.version(draft, 5) and MOVES not in server.version(draft, 3)
    prose = [sentence["choices"]["5"]["text"] for sentence in server.get(f"{draft}/sentences") if sentence["is_prose"]]
    assert version_of(summary, 5)["level"] == pytest.approx(fkgl(" ".join(prose)))

    server.change(draft, 5, 5, TOOK.replace("6", "7"))
    assert server.choice(draft, 5, 5)["verdict"] == "faulty"
    assert 5 in version_of(server.get(draft), 5)["to_check"]


def test_undoing_any_run_of_changes_brings_back_each_earlier_state(server):
    draft = server.leveled()

    def state():
        return server.get(f"{draft}/sentences"), server.get(f"{draft}/glossary", grade=3)

    steps = [
        {"sentences": [{"index": 2, "grade": 5, "text": THROWS, "approved": True}]},  # Grade 3 has this text too.
        {"sentences": [{"index": 2, "grade": grade, "text": MOVES} for grade in (3, 5)]},
        {"sentences": [{"index": 1, "grade": 3, "text": MODIFY, "approved": True}]},
        {"glossary": [{"term": "erosion", "action": "define", "definition": "wearing away"}]},
        {"glossary": [{"term": "Erosion", "action": "remove"}]},
    ]
    history = [(state(), server.post(f"{draft}/changes", step)["undo"]) for step in steps]
    last, redos = state(), []
    for earlier, undo in reversed(history):
        assert state() != earlier
        redos.append(server.post(f"{draft}/changes", undo)["undo"])
        assert state() == earlier
    for redo in reversed(redos):
        server.post(f"{draft}/changes", redo)
    assert state() == last


def test_a_change_to_what_another_tab_has_changed_is_refused_whole(server):
    draft = server.leveled()
    assert server.change(draft, 2, 3, MOVES, seen=THROWS).status == 200
    late = [{"index": 1, "grade": 3, "text": MODIFY}, {"index": 2, "grade": 3, "text": TRAVELS, "seen": THROWS}]
    assert server.send("POST", f"{draft}/changes", {"sentences": late}).status == 409
    assert [server.choice(draft, index, 3)["text"] for index in (1, 2)] == [CHANGE, MOVES]


def test_changes_made_at_the_same_time_are_all_kept_on_disk(server):
    draft = server.leveled()
    places = [(index, grade) for index in (1, 2, 3, 5) for grade in (3, 5, 7)]
    with ThreadPoolExecutor(len(places)) as pool:
        list(pool.map(lambda place: server.change(draft, *place, "Sentence {} at {}.".format(*place)), places))
    server.stop()
    server.start()
    assert [server.choice(draft, *place)["text"] for place in places] == [f"Sentence {i} at {g}." for i, g in places]


def test_only_the_passage_that_changed_is_reported(server):
    draft = server.leveled()
    revision = server.get(draft)["revision"]
    assert server.get(draft, since=revision)["changed_sentences"] == []
    server.change(draft, 5, 3, DIG)
    assert server.get(draft, since=revision)["changed_sentences"] == [5]


def test_an_edit_is_checked_while_leveling_is_busy_and_outlasts_it(server):
    server.engine.held = {CANYON}
    draft = server.started()
    assert server.engine.is_held.wait(60)
    states = [sentence["state"] for sentence in server.get(f"{draft}/sentences")]
    assert (states[1], states[5]) == ("finished", "waiting")

    own = "The Colorado River eats the Grand Canyon for 6 million years."
    server.change(draft, 5, 3, own)
    assert server.choice(draft, 5, 3)["risk"] == 0.8
    server.engine.gate.set()
    server.wait_for(draft, "done")
    assert [server.choice(draft, 5, grade)["text"] for grade in (3, 5)] == [own, TOOK]


def test_stopped_leveling_keeps_what_it_has_and_can_go_on(server):
    server.engine.held = {CANYON}
    draft = server.started()
    assert server.engine.is_held.wait(60)
    assert server.post(f"{draft}/stop")["state"] == "stopped"
    server.engine.gate.set()
    server.leveled(MODIFY, "later.txt")  # The worker has certainly let go of the first draft after this.
    assert [server.choice(draft, index, 3)["text"] for index in (1, 5)] == [CHANGE, CANYON]

    server.post(f"{draft}/resume")
    server.wait_for(draft, "done")
    assert server.choice(draft, 5, 3)["text"] == TOOK


def test_a_new_draft_goes_ahead_of_one_that_is_being_leveled(server):
    server.engine.held = {CANYON}
    long = server.started()
    assert server.engine.is_held.wait(60)
    short = server.started(MODIFY, "short.txt")
    assert server.get(long)["is_waiting"]
    server.engine.gate.set()
    server.wait_for(long, "done")
    assert server.get(short)["state"] == "done"
    assert server.get(short)["changed"] < server.get(long)["changed"]


def test_a_failure_is_told_and_leveling_can_be_tried_again(server):
    server.engine.fails = SoftgradeError("the server is busy")
    draft = server.started()
    server.wait_for(draft, "failed")
    assert server.get(draft)["problem"] == "the server is busy"
    server.engine.fails = None
    server.post(f"{draft}/resume")
    server.wait_for(draft, "done")


def test_without_the_verifier_nothing_is_rewritten_until_it_loads(server):
    server.stop()
    server.has_verifier = False
    server.start()
    assert "there is no connection" in server.get("/api/status")["models"]["message"]
    draft = server.started()
    server.change(draft, 2, 3, MOVES)
    typed = server.choice(draft, 2, 3)
    assert (typed["to_check"], typed["risk"]) == (True, None)
    assert server.choice(draft, 1, 3)["text"] == MODIFY

    server.has_verifier = True
    server.post("/api/models/load")
    eventually(lambda: server.choice(draft, 1, 3)["text"] == CHANGE)


def test_suggestions_can_be_skipped_and_lower_the_grade_when_accepted(server):
    draft = server.leveled()
    before = version_of(server.get(draft), 3)["level"]
    suggestion = server.get(f"{draft}/suggestion", grade=3)
    index = suggestion["sentence"]["index"]
    after = server.change(draft, index, 3, suggestion["wordings"][0]["text"], approved=True).json["summary"]
    assert version_of(after, 3)["level"] < before
    assert server.get(f"{draft}/suggestion", grade=3, skip=list(range(6))) is None


def test_finding_an_easier_wording_adds_an_alternative_and_chooses_nothing(server):
    draft = server.leveled(grades=[7])
    easier = "Rivers change the land. We call it erosion."
    chosen = server.choice(draft, 1, 7)["text"]
    server.engine.script[MODIFY, 2] = [easier]
    detail = server.post(f"{draft}/sentences/1/easier", grade=7)
    assert easier in [wording["text"] for wording in detail["alternatives"]]
    assert detail["choices"]["7"]["text"] == chosen


def test_word_files_keep_their_formatting_and_have_the_edits(server):
    source, saved = docx.Document(), io.BytesIO()
    source.add_heading("Rivers")
    source.add_paragraph(MODIFY).runs[0].font.name = "Comic Sans MS"
    source.save(saved)
    draft = server.leveled(saved.getvalue(), "../Zoë's rivers.docx", grades=[3, 5])
    server.change(draft, 0, 3, "Our rivers")
    server.change(draft, 1, 3, "Rivers change the land by erosion.")

    reply = server.send("GET", f"{draft}/export", format="docx")
    assert unquote(reply.headers["Content-Disposition"]).endswith("''Zoë's rivers-grade-5-3.zip")
    files = zipfile.ZipFile(io.BytesIO(reply.body))
    assert files.namelist() == ["Zoë's rivers-grade-5.docx", "Zoë's rivers-grade-3.docx"]
    heading, paragraph = docx.Document(files.open(files.namelist()[1])).paragraphs
    assert (heading.text, paragraph.text) == ("Our rivers", "Rivers change the land by erosion.")
    assert {run.font.name for run in paragraph.runs if run.text} == {"Comic Sans MS"}


def test_copies_with_signs_show_no_grade_and_have_the_sign_that_the_teacher_is_shown(server):
    draft = server.leveled()
    reply = server.send("GET", f"{draft}/export", format="text", grade=5, label="sign")
    copy = reply.body.decode()
    assert "grade" not in copy.lower()
    assert reply.headers["Content-Disposition"].endswith("-triangle.txt")
    assert [version["grade"] for version in server.get(draft)["versions"] if version["sign"] in copy] == [5]


@pytest.mark.parametrize("format", ["jsonl", "text", "html"])
def test_a_grade_that_the_draft_lacks_is_not_exported(server, format):
    reply = server.send("GET", f"{server.leveled()}/export", format=format, grade=12, label="sign")
    assert (reply.status, b"not 12" in reply.body) == (400, True)


def test_each_request_gets_its_own_warnings(server):
    drafts = [server.leveled(f"{MODIFY}\n\n![Map {number}](map.png)\n", grades=[3]) for number in range(4)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda draft: server.send("GET", f"{draft}/export", format="docx"), drafts * 2))
    for number, reply in enumerate(replies):
        [warning] = json.loads(reply.headers["Softgrade-Warnings"])
        assert [other for other in range(4) if f"Map {other}" in warning] == [number % 4]


def test_a_term_to_keep_that_the_text_lacks_is_noted(server):
    [note] = server.get(server.leveled(keep="erosion, glacier"))["notes"]
    assert "glacier" in note and "erosion" not in note


def test_mistakes_are_refused_in_one_line_and_change_nothing(server):
    new, draft = server.upload(), server.leveled()
    before = server.get(f"{draft}/sentences"), server.get("/api/drafts")
    refusals = [
        (server.send("POST", "/api/drafts", b"", name="empty.txt"), 400, "no English sentences"),
        (server.send("POST", "/api/drafts", HANDOUT.encode(), name="fake.docx"), 400, "fake.docx"),
        (server.send("POST", "/api/drafts", b"text"), 422, "name"),
        (server.send("POST", f"{new}/start", {"grades": [12]}), 400, "not 12"),
        (server.send("POST", f"{new}/start", {"grades": []}), 422, "grades"),
        (server.send("POST", f"{new}/start", {"grades": [3], "keep": "mud", "avoid": "mud"}), 400, "mud"),
        (server.send("GET", f"{new}/export", format="text"), 409, "no grades"),
        (server.send("POST", f"{draft}/start", {"grades": [4]}), 409, "already"),
        (server.send("GET", f"{draft}/export", format="doc"), 400, "docx"),
        (server.send("GET", f"{draft}/export", format="text", grade=4), 400, "not 4"),
        (server.send("GET", f"{draft}/glossary", grade=4), 400, "not 4"),
        (server.send("GET", f"{draft}/suggestion", grade=4), 400, "not 4"),
        (server.send("GET", "/api/drafts/missing"), 404, "no such draft"),
        (server.change(draft, -1, 3, "Hello."), 404, "index -1"),
        (server.change(draft, 1, 4, "Hello."), 400, "not 4"),
        (server.change(draft, 1, 3, " \n"), 400, "empty"),
        (server.change(draft, 1, 3, "A bell\a."), 400, "can't be printed"),
        (server.change(draft, 1, 3, "Half \ud83d."), 422, "text"),
        (server.change(draft, 1, 3, "word " * 1000), 400, "at most"),
    ]
    for reply, status, cause in refusals:
        assert (reply.status, cause in reply.json["detail"]) == (status, True), reply.body
    assert (server.get(f"{draft}/sentences"), server.get("/api/drafts")) == before


def test_every_operation_is_described_and_in_the_manual(server, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/reference/web-api.md").read_text("utf-8")
    for path, operations in server.get("/openapi.json")["paths"].items():
        for method, operation in operations.items():
            assert operation["description"]
            assert f"`{method.upper()} {path}`" in manual
