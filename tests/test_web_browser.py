"""The page in Chromium, as a teacher uses it. axe looks at each state that a test reaches."""

import io
import re
import shutil
import zipfile

import docx
import pytest

from tests.web_server import CANYON, CHANGE, DIG, HANDOUT, MODIFY, PATIENCE, THROWS, TOOK, TRAVELS, Server, eventually

playwright = pytest.importorskip("playwright.sync_api")
Axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

MOVES = "As water runs downhill, it loosens bits of rock. It moves them a long way."
LAPTOP, TABLET, ZOOMED = (
    {"width": width, "height": height} for width, height in ((1366, 768), (820, 1180), (320, 256))
)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE * 500)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def server(tmp_path_factory):
    made = Server(tmp_path_factory.mktemp("drafts"))
    yield made
    made.close()


@pytest.fixture
def open_tab(browser, server):
    """Opens the start, or a draft. No tab may have an error, break the page's policy or ask another host."""
    context, faults = browser.new_context(viewport=LAPTOP, locale="en-US"), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda request: server.address[:-1] in request.url or faults.append(request.url))

    def opened(draft=""):
        page = context.new_page()
        page.goto(f"{server.address}#{draft.removeprefix('/api')}")
        page.locator(".sentence" if draft else "h1").first.wait_for(state="attached")
        return page

    yield opened
    context.close()
    assert faults == []


def assert_accessible(page):
    options = {"rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"], "iframes": False}
    violations = Axe().run(page, options=options).response["violations"]
    assert [(each["id"], node["html"], node["failureSummary"]) for each in violations for node in each["nodes"]] == []


def sentence(page, index, grade):
    return page.locator(f"td[data-grade='{grade}'] .sentence[data-index='{index}']")


def click_sentence(page, index, grade):
    # A sentence that wraps doesn't fill its box, so the middle of that may belong to its neighbour.
    sentence(page, index, grade).dispatch_event("click")
    expect(page.get_by_role("heading", name=f"Grade {grade}, sentence {index + 1}")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_own(page, text):
    button(page, "Type my own").click()
    page.get_by_label("Your wording").fill(text)
    page.keyboard.press("Enter")


def level_shown(page, grade):
    return float(re.search(r"[\d.]+", page.locator(f"th[data-grade='{grade}'] .measure").inner_text())[0])


def word_handout():
    document, saved = docx.Document(), io.BytesIO()
    for paragraph in HANDOUT.strip().split("\n\n"):
        document.add_paragraph(paragraph.lstrip("# "), "Heading 1" if paragraph.startswith("#") else None)
    document.save(saved)
    return saved.getvalue()


def test_from_a_word_handout_to_three_corrected_printed_versions(server, open_tab):
    server.downloaded.clear()
    server.engine.held = {CANYON}
    server.start()
    page = open_tab()
    expect(page.locator("#server-status")).to_contain_text("downloading, 1.2 GB of 3.9 GB")
    assert_accessible(page)

    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file").click()
    chooser.value.set_files({"name": "rivers.docx", "mimeType": "application/zip", "buffer": word_handout()})
    expect(page.get_by_role("heading", name="This text reads at grade 13.5")).to_be_visible()
    page.get_by_label("Grade 9").uncheck()
    page.get_by_label("Grade 3").check()
    button(page, "erosion").click()
    expect(page.get_by_label("Words to keep")).to_have_value("erosion")
    page.get_by_text("More choices").click()
    assert_accessible(page)

    button(page, "Write the versions").click()
    expect(page.locator(".leveling")).to_contain_text("Waiting for softgrade")
    server.downloaded.set()
    expect(sentence(page, 1, 3)).to_have_text(CHANGE)
    expect(sentence(page, 5, 3)).to_have_text(CANYON)
    assert_accessible(page)
    button(page, "Stop").click()
    expect(page.locator(".leveling")).to_contain_text("Stopped")
    server.engine.gate.set()
    button(page, "Go on").click()
    expect(sentence(page, 5, 3)).to_have_text(f"{TOOK} still hard")

    page.keyboard.press("n")
    expect(page.locator(".present .doubt")).to_have_text("throws")
    assert_accessible(page)
    page.keyboard.press("e")
    page.get_by_label("Your wording").fill(MOVES)
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator(".present")).to_contain_text("No change of meaning found")
    expect(page.locator(".leveling")).to_contain_text("Nothing is marked to check")

    button(page, "Print or download").click()
    with page.expect_download() as download:
        button(page, "Word").click()
    files = zipfile.ZipFile(download.value.path())
    assert files.namelist() == [f"rivers-{sign}.docx" for sign in ("square", "triangle", "circle")]
    assert docx.Document(files.open("rivers-circle.docx")).paragraphs[1].text == f"{CHANGE} {MOVES}"
    assert_accessible(page)

    page.context.add_init_script("window.print = () => { top.printed = true; }")
    button(page, "Print").click()
    eventually(lambda: page.evaluate("window.printed"))
    page.emulate_media(media="print")
    printed = page.frames[1].locator(".handout").all_text_contents()
    assert [MOVES in copy for copy in printed] == [False, False, True]
    assert [re.findall("[■▲●]", copy) for copy in printed] == [["■"], ["▲"], ["●"]]
    assert all("Glossary" in copy and "Grade" not in copy for copy in printed)


def test_the_keyboard_alone_picks_restores_undoes_and_carries_a_fix_over(server, open_tab):
    page = open_tab(server.start().leveled())
    for _ in range(20):
        if not page.locator(".sentence:focus").count():
            page.keyboard.press("Tab")
    for key, place in [("ArrowRight", (0, 5)), *(("ArrowDown", (index, 5)) for index in range(1, 6))]:
        page.keyboard.press(key)
        expect(sentence(page, *place)).to_be_focused()
    page.keyboard.press("Enter")
    key = page.locator(".wording", has_text=DIG).get_attribute("aria-keyshortcuts")
    before = level_shown(page, 5)

    page.keyboard.press(key)
    expect(page.locator(".offer")).to_contain_text("still in grades 7 and 3")
    assert level_shown(page, 5) < before
    assert_accessible(page)
    page.keyboard.press("a")
    expect(page.locator(".offer")).to_have_count(0)
    expect(sentence(page, 5, 7)).to_contain_text(DIG)
    page.keyboard.press("o")
    expect(page.locator(".present")).to_contain_text("The original")
    page.keyboard.press("Escape")
    expect(sentence(page, 5, 5)).to_be_focused()

    page.reload()
    expect(sentence(page, 5, 5)).to_contain_text(CANYON)
    for keys, place, text in [
        ("Control+z", (5, 5), DIG),
        ("Control+z", (5, 7), TOOK),
        ("Control+Shift+z", (5, 3), DIG),
    ]:
        page.keyboard.press("Escape")
        page.keyboard.press(keys)
        expect(sentence(page, *place)).to_contain_text(text)
        expect(page.locator(".present")).to_contain_text(text)


def test_looks_right_clears_the_flag_and_letters_can_be_turned_off(server, open_tab):
    page = open_tab(server.start().leveled())
    page.get_by_text("Using the keyboard").click()
    page.get_by_label("Use one-letter shortcuts").uncheck()
    assert page.evaluate(
        "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'n', bubbles: true, cancelable: true}))"
    )
    page.get_by_label("Use one-letter shortcuts").check()
    page.keyboard.press("n")
    expect(button(page, "Looks right")).to_be_visible()
    page.keyboard.press("y")
    expect(page.locator(".panel")).to_contain_text("No sentence is left to check")
    expect(sentence(page, 2, 3)).to_have_text(THROWS)


def test_make_it_easier_walks_through_the_suggestions_and_the_grade_falls(server, open_tab):
    other = "The Colorado River took about 6 million years. It dug out the Grand Canyon."
    server.engine.script[CANYON] = [TOOK, DIG, other]
    page = open_tab(server.start().leveled(f"{HANDOUT}\n## Again\n\n{CANYON}\n"))
    before = level_shown(page, 3)
    button(page, "Make it easier: grade 3").click()
    expect(page.locator(".meter")).to_contain_text("2 sentences left")
    expect(page.locator(".present .doubt")).to_have_text(["It dug"])
    assert_accessible(page)

    page.keyboard.press("n")
    expect(page.locator(".present")).to_contain_text("Suggestion 2 of")
    second = page.locator(".present .reading").inner_text()
    page.keyboard.press("y")
    expect(page.locator(".meter")).to_contain_text("1 sentence left")
    expect(sentence(page, 5, 3)).to_contain_text(second)
    assert level_shown(page, 3) < before
    page.keyboard.press("s")
    expect(page.locator(".panel")).to_contain_text("no more suggestions")
    expect(sentence(page, 7, 3)).to_contain_text(TOOK)
    assert_accessible(page)

    page.keyboard.press("Control+z")
    expect(page.locator(".meter")).to_contain_text("1 sentence left")
    assert level_shown(page, 3) == before


def test_an_open_sentence_holds_still_and_an_easier_one_can_be_asked_for(server, open_tab):
    server.engine.held = {CANYON}
    page = open_tab(server.start().started())
    click_sentence(page, 5, 3)
    server.engine.gate.set()
    expect(page.locator(".offer")).to_contain_text("has just been changed")
    expect(page.locator(".present .reading")).to_have_text(CANYON)
    button(page, "Show").click()
    expect(page.locator(".present .reading")).to_have_text(TOOK)

    expect(page.locator(".leveling")).to_contain_text("Written and saved")
    easier = "The Colorado River cut the Grand Canyon. It took about 6 million years."
    server.engine.script[CANYON, 2] = [easier]
    page.keyboard.press("f")
    expect(page.locator(".panel")).to_contain_text(re.compile(r"Found \d+ easier wording"))
    expect(page.locator(".wording").first).to_contain_text(easier)


@pytest.mark.parametrize(
    ("pasted", "first_sentence", "name"),
    [
        (f"**Rivers** matter. {MODIFY}", "Rivers matter.", "Rivers matter Rivers continuously modify the.md"),
        (f"## Rivers\n{MODIFY}\n- Rain\n    - Hail", "Rivers", "Rivers.md"),
        (f"**Rivers**\n{MODIFY}\n\n{TRAVELS}", "**Rivers**", "Rivers.txt"),
        (f"**Rivers**\n\n\t{MODIFY}", "**Rivers**", "Rivers.txt"),
        (f"Work out x**y**z, or 2 * 3 * 4.\n\n{MODIFY}", "Work out x**y**z, or 2 * 3 * 4.", "Work out x y z or.txt"),
    ],
)
def test_pasted_text_is_markdown_if_it_has_bold_words_or_a_heading(server, open_tab, pasted, first_sentence, name):
    server.start()
    page = open_tab()
    page.get_by_label("Or paste your text").fill(pasted)
    button(page, "Use this text").click()
    expect(page.get_by_role("heading", name="This text reads at")).to_be_visible()
    (draft,) = server.get("/api/drafts")
    assert draft["name"] == name
    assert server.get(f"/api/drafts/{draft['id']}/sentences")[0]["source"] == first_sentence


def test_two_tabs_neither_mix_nor_lose_work(server, open_tab):
    draft = server.start().leveled()
    first, second = open_tab(draft), open_tab(draft)
    for page in (first, second):
        click_sentence(page, 2, 3)
    type_own(first, MOVES)
    expect(sentence(second, 2, 3)).to_have_text(MOVES)

    type_own(second, "Water takes rock far away.")
    expect(second.locator(".panel")).to_contain_text("changed in another tab")
    expect(second.locator(".present").first).to_contain_text(MOVES)
    expect(second.get_by_label("Your wording")).to_have_value("Water takes rock far away.")
    assert_accessible(second)
    button(second, "Cancel").click()

    click_sentence(second, 1, 3)
    button(second, "Use the original").click()
    expect(sentence(first, 1, 3)).to_contain_text(MODIFY)
    button(first, "Undo").click()
    expect(sentence(second, 2, 3)).to_contain_text(THROWS)
    assert server.choice(draft, 1, 3)["text"] == MODIFY


def test_typing_outlasts_a_closed_tab_and_a_stopped_server(server, open_tab):
    draft = server.start().leveled()
    page = open_tab(draft)
    click_sentence(page, 2, 3)
    button(page, "Type my own").click()
    page.get_by_label("Your wording").fill(MOVES)
    page.close()

    page = open_tab(draft)
    page.keyboard.press("Control+p")
    expect(page.get_by_role("dialog")).to_contain_text("typed for grade 3, sentence 3 is not saved")
    button(page, "Close").click()
    click_sentence(page, 2, 3)
    server.stop()
    button(page, "Save and check").click()
    expect(page.locator(".panel")).to_contain_text("could not be reached")
    expect(page.locator("#server-status")).to_contain_text("softgrade has stopped")
    assert_accessible(page)
    server.start()
    expect(page.locator("#server-status")).to_be_empty()
    button(page, "Save and check").click()
    expect(sentence(page, 2, 3)).to_have_text(MOVES)


def test_the_glossary_can_be_edited_added_to_and_removed_from(server, open_tab):
    draft = server.start().leveled(keep="erosion, sediment")
    page = open_tab(draft)
    button(page, "Glossary").click()
    page.get_by_label("New word").fill("rock")
    page.get_by_label("Its definition").fill("stone")
    button(page, "Add").click()
    expect(page.get_by_label("rock", exact=True)).to_have_value("stone")
    button(page, "Remove rock").click()
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.get_by_label("rock", exact=True)).to_have_value("stone")
    button(page, "Remove sediment").click()
    expect(page.get_by_role("dialog")).to_contain_text("Removed “sediment”")
    assert_accessible(page)
    page.get_by_label("erosion", exact=True).fill("wearing away")
    page.keyboard.press("Escape")

    def entries():
        return {entry["term"]: entry["definition"] for entry in server.get(f"{draft}/glossary", grade=3)}

    eventually(lambda: entries()["erosion"] == "wearing away")
    assert entries()["rock"] == "stone" and "sediment" not in entries()


def test_markup_in_a_text_or_a_files_name_stays_text(server, open_tab):
    markup = "<img src=x onerror=window.ran=1>"
    text = f"The tag {markup} is ordinarily displayed by the browser."
    server.start()
    page = open_tab()
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, [f"{markup}.txt", text])
    expect(page.locator("h1")).to_have_text(f"{markup}.txt")
    page.get_by_label("Grade 2").check()
    button(page, "Write the versions").click()
    expect(page.locator(".source-sentence")).to_have_text(text)
    click_sentence(page, 0, 2)
    type_own(page, f"<b>{markup}</b> is shown.")
    expect(sentence(page, 0, 2)).to_contain_text(f"<b>{markup}</b> is shown.")
    assert page.locator("main img, main b, #page-tools img").count() == 0

    page.get_by_role("link", name="softgrade").click()
    button(page, f"Delete {markup}.txt").click()
    assert page.locator("main img").count() == 0
    assert_accessible(page)
    button(page, "Delete the draft").click()
    expect(page.locator("main")).to_contain_text("None yet")
    assert server.get("/api/drafts") == []


def test_the_page_says_why_it_cannot_work_and_where_text_is_sent(server, open_tab):
    server.has_verifier, server.sends_text_to = False, "https://district.example"
    server.start().upload()
    page = open_tab()
    expect(page.locator("#server-status")).to_contain_text("only once its meaning has been checked")
    expect(page.locator("#server-status")).to_contain_text("Your text is sent to https://district.example")
    expect(page.locator("main")).not_to_contain_text("never leaves")
    page.set_input_files("input[type=file]", {"name": "old.doc", "mimeType": "application/msword", "buffer": b"x"})
    expect(page.locator("main [role=alert]")).to_contain_text("save old.doc as")
    assert_accessible(page)

    server.has_verifier = True
    button(page, "Try again").click()
    page.get_by_label("Or paste your text").fill(f"{MODIFY} {TRAVELS}")
    button(page, "Use this text").click()
    button(page, "Write the versions").click()
    expect(page.locator(".leveling")).to_contain_text("Written and saved")

    page.goto(f"{server.address}#/drafts/gone")
    expect(page.locator("main")).to_contain_text("no such draft")
    assert_accessible(page)


@pytest.mark.parametrize("viewport", [TABLET, ZOOMED], ids=["tablet", "zoomed"])
def test_a_narrow_window_shows_one_version_and_never_scrolls_sideways(server, open_tab, viewport):
    page = open_tab(server.start().leveled())
    page.set_viewport_size(viewport)
    expect(page.get_by_role("columnheader")).to_have_count(2)
    button(page, "Next to check").click()
    expect(page.locator(".present .doubt")).to_have_text("throws")
    expect(sentence(page, 2, 3)).to_be_visible()
    assert page.evaluate(
        "[...document.querySelectorAll('html, main, .text-pane, .panel')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert_accessible(page)


def test_a_chapter_is_drawn_only_near_the_view(server, open_tab):
    easy = "\n\n".join(f"Day {day} was warm. We all went to the pond with the dog. It was fun." for day in range(1250))
    draft = server.start().leveled(f"{easy}\n\n# End\n\n{TRAVELS}\n", grades=[3])
    assert server.get(f"{draft}/outline")["words"] > 20_000
    page = open_tab(draft)
    button(page, "Next to check").click()
    expect(page.locator(".sentence.is-selected")).to_contain_text(THROWS)
    expect(page.locator(".sentence.is-selected")).to_be_in_viewport()
    assert page.locator(".sentence").count() < 500


def test_a_copy_for_other_grades_offers_the_same_terms(server, open_tab):
    server.start()
    page = open_tab()
    page.get_by_label("Or paste your text").fill(CHANGE)
    button(page, "Use this text").click()
    page.get_by_label("Words to keep").fill("erosion, <b>rock</b>")
    page.get_by_text("More choices").click()
    page.get_by_label("Words to avoid").fill("modify")
    page.get_by_label("Leave quotations exactly as they are").check()
    button(page, "Write the versions").click()

    button(page, "Start a copy with other grades").click()
    expect(page.get_by_label("Words to keep")).to_have_value("erosion, <b>rock</b>")
    expect(page.get_by_label("Words to avoid")).to_have_value("modify")
    expect(page.get_by_label("Leave quotations exactly as they are")).to_be_checked()
