"""The HTML page, and the result in Python."""

from html.parser import HTMLParser

import pytest

from softgrade import SoftgradeError

HARD, EASY = "The enormous animals consumed 5 additional bananas.", "The huge beasts ate 5 more bananas."


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self._open = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._open += [] if tag in ("meta", "input", "br", "img") else [tag]

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        self.texts.append((tuple(self._open), data))

    def within(self, tag):
        return [text for opened, text in self.texts if tag in opened and text.strip()]


def test_the_page_marks_changes_and_has_a_clean_handout_for_each_grade(scripted):
    leveled = scripted({HARD: [EASY]}).level(f"Zoo\n\n{HARD}", [2, 3])
    page = Page(leveled.html())
    assert "".join(page.within("del")) == "taken outenormous animals consumedadditional" * 2
    assert page.within("article") == ["Zoo", EASY, "●", "Zoo", EASY, "▲"]
    assert page.within("small") == [f"measures {leveled.fkgl(2):.1f}"] * 2


def test_a_doubt_is_shown_with_its_words_and_apart_from_what_is_still_hard(scripted):
    stays = "Photosynthetic organisms continuously synthesize carbohydrates."
    page = Page(scripted({HARD: [EASY]}, {"huge beasts": 0.2}).level(f"{HARD} {stays}", 2).html())
    assert page.within("u") == ["in doubt", "huge beasts"]
    rows = [attributes["class"] for _, attributes in page.tags if attributes.get("id", "").startswith("grade-2-")]
    assert ["to-check" in row for row in rows] == [True, False]
    assert page.within("b").count("Check the meaning") == page.within("b").count("Still hard") == 2


def test_what_remains_hard_is_listed_but_for_names_and_kept_terms(scripted):
    leveled = scripted({}).level("Zanzibar has prodigious mangroves and a dog.", 3, keep="mangrove")
    assert leveled.hard_words(3) == ["prodigious"]
    assert "is still at FKGL" in leveled.html()


@pytest.mark.filterwarnings("ignore:the text does not have these terms")
@pytest.mark.parametrize("markdown", [False, True])
def test_the_users_text_stays_text_and_nothing_is_fetched(scripted, markdown):
    text = '</title><b x="1">\n\nSee <script>alert(1)</script>, ![a](http://a.org/b.png) and [c](javascript:alert(1)).'
    leveled = scripted({}).level(text, 2, markdown=markdown, keep="<script>")
    ((_, frame),) = Page(leveled._repr_html_()).tags
    page = Page(frame["srcdoc"])
    assert [tag for tag, attributes in page.tags if tag == "script" or {"src", "x"} & attributes.keys()] == []
    assert all(attributes["href"].startswith("#") for _, attributes in page.tags if "href" in attributes)
    assert "<script>alert(1)</script>" in "".join(page.within("article"))


def test_a_file_is_saved_in_its_own_format_and_never_over_itself(scripted, tmp_path):
    (source := tmp_path / "zoo.md").write_text(f"# Zoo\n\n- {HARD}\n")
    leveled = scripted({HARD: [EASY]}).level(source, [2, 3])
    assert [path.name for path in leveled.save(tmp_path / "out")] == ["grade-2.md", "grade-3.md"]
    assert (tmp_path / "out" / "grade-2.md").read_text() == leveled.text(2) == f"# Zoo\n\n- {EASY}\n"
    assert leveled.save(tmp_path / "page.html")[0].read_text() == leveled.html()
    with pytest.raises(SoftgradeError, match="would overwrite the input"):
        scripted({}).level(source, 2).save(source)
