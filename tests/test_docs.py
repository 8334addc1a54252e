"""The manual's examples, word for word, in a folder that has the files that they name. And its links, and its site."""

import re
import shlex
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

import docx
import jax.numpy as jnp
import openpyxl
import pytest
from markdown_it import MarkdownIt

import softgrade
from experiments.study.plan import read_study
from softgrade import config
from softgrade.corpus import starter
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.splits import load_splits
from softgrade.models.folder import save_model
from softgrade.models.stored import BUNDLED
from softgrade.training.preparation import prepare
from tests.toy_t5 import write_toy_t5
from tests.toys import TINY, graded_pairs

ROOT = Path(__file__).parents[1]
PATTERNS = ("*.md", "docs/**/*.md", "softgrade/bundled/*/README.md")
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in PATTERNS
    for path in sorted(ROOT.glob(pattern))
}
RELEASED = {
    f"released {section.split()[0]}": section
    for section in (ROOT / "tests/inputs/released_examples.md").read_text(encoding="utf-8").split("\n## ")[1:]
}
PAIRS = [pair._replace(grade=grade) for pair in graded_pairs()["train"][::9] for grade in range(2, 10)]

OURS = re.compile(r"(?:softgrade|python -m (?:softgrade|data_prep|experiments)|export)\b")
# These serve, download, need other machines or take hours.
ONLY_FLAGS = re.compile(
    r"-m experiments|-m data_prep(?! --starter$)|softgrade[ .](serve|models)"
    r"|--(coordinator|distributed|endpoint)|hf:|--data (data/open|tfds:)"
)
NEEDING_A_SERVER = "docs/reference/web-api.md"  # test_web_api.py runs its example.
OPTIONAL_LIBRARIES = ("torch", "transformers", "spacy")


def blocks(text):
    """Each fenced block's language and content."""
    return [(token.info, token.content) for token in MarkdownIt().parse(text) if token.type == "fence"]


def commands(block):
    """Ours, and `export`, as lists of words. A cluster's launchers and any redirection are taken off."""
    lines = re.split(r"\n| && ", block.replace("\\\n", " "))
    bare = (re.sub(r'^(?:srun .*? {2,}|gcloud .*"(?=softgrade)(.*)"$)', r"\1", line.strip()) for line in lines)
    split = (shlex.split(line, comments=True) for line in bare if OURS.match(line))
    return [list(takewhile(lambda word: word not in ("<", ">", "|"), words)) for words in split]


def examples(text):
    """In the page's order: a command as a list of words, or Python as a string. None parts two blocks."""
    for language, block in blocks(text):
        if language in ("sh", "python"):
            yield from commands(block) if language == "sh" else [block]
            yield None


def trains(example):
    return "softgrade.fit(" in example or (isinstance(example, list) and example[:2] == ["softgrade", "train"])


@pytest.fixture(scope="module")
def toy_t5(tmp_path_factory):
    """transformers can't generate with a T5 whose decoder is deeper than its encoder, as the usual toy's is."""
    return write_toy_t5(tmp_path_factory.mktemp("pretrained"), num_decoder_layers=1)


def use_toys(patch, toy_t5):
    """The presets are tiny, a run is one step, and the starter corpus is a few pairs."""
    for name in ("small", "paper"):
        patch.setitem(config.PRESETS, name, TINY | {"max_steps": 1})
    patch.setitem(config.PRESETS, "t5", {"base": str(toy_t5), "lora_rank": 2, "max_steps": 1, "beam": 2})
    ladders = [starter.Ladder("", pair.source, {pair.grade: pair.target}) for pair in PAIRS]
    patch.setattr(starter, "ladders", lambda split: ladders)


@pytest.fixture(scope="module")
def materials(toy_t5, tmp_path_factory):
    """The files that the examples name, and two untrained toy models."""
    folder = tmp_path_factory.mktemp("materials")
    with pytest.MonkeyPatch.context() as patch:
        use_toys(patch, toy_t5)
        for name, preset in (("bilstm", "small"), ("t5", "t5")):
            save_model(prepare(softgrade.make_config(preset), load_splits(None), None).start, folder / name)
    shutil.copytree(ROOT / "docs" / "example", folder / "docs" / "example")
    write_splits(folder / "corpus", dict.fromkeys(("train", "valid", "test"), PAIRS))
    book, handout = openpyxl.Workbook(), docx.Document()
    for row in [("source", "target", "grade"), *(pair[:3] for pair in PAIRS)]:
        book.active.append(row)
    book.save(folder / "pairs.xlsx")
    handout.add_paragraph("Colossal erosion occurred.")
    handout.save(folder / "handout.docx")
    for name in ("sources.txt", "src.txt", "out.txt", "baseline.txt", "ref.0", "ref.1"):
        (folder / name).write_text("The colossal dog ran.\n")
    (folder / "grades.txt").write_text("4\n")
    (folder / "run.toml").write_text("patience = 2\n")
    return folder


@pytest.fixture
def workplace(materials, toy_t5, tmp_path, monkeypatch):
    """A copy of the materials as the working folder, with the toys in place of the bundled models."""
    shutil.copytree(materials, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    use_toys(monkeypatch, toy_t5)
    for name in BUNDLED:
        monkeypatch.setitem(BUNDLED, name, materials / ("bilstm" if name == "bilstm" else "t5"))
    return tmp_path


class Parsed(BaseException):
    pass


def check_flags(module, arguments, monkeypatch):
    """Runs the command only until it has parsed its arguments."""

    def parse_and_stop(parser, argv=None):
        raise Parsed(parse(parser, argv))

    if "bilstm.recipe" in module and not find_spec("spacy"):
        return
    assert find_spec(module), f"there is no {module}"
    if module.startswith("softgrade"):
        module, arguments = "softgrade.cli.commands", [*module.split(".")[1:], *arguments]
    elif find_spec(module).submodule_search_locations:
        module += ".__main__"
    parse = ArgumentParser.parse_args
    with monkeypatch.context() as patch, pytest.raises(Parsed):
        patch.setattr(ArgumentParser, "parse_args", parse_and_stop)
        patch.setattr(ArgumentParser, "parse_intermixed_args", parse_and_stop)
        patch.setattr(sys, "argv", [module, *arguments])
        import_module(module).main()


def run_command(words, cli, monkeypatch):
    module, *arguments = words[2:] if words[0] == "python" else words
    if module == "export":
        monkeypatch.setenv(*words[1].split("="))
    elif ONLY_FLAGS.search(shlex.join(words)):
        check_flags(module, arguments, monkeypatch)
    elif module == "data_prep":
        import_module("data_prep.__main__").main(arguments)
    else:
        if "runs/small-ppmi-0" in words:
            shutil.copytree("bilstm", "runs/small-ppmi-0")
        result = cli(*module.split(".")[1:], *arguments, stdin=b"The colossal dog ran.")
        assert result.status == 0, f"{shlex.join(words)}: {result.err}"


@pytest.mark.filterwarnings("ignore::softgrade.SoftgradeWarning")
@pytest.mark.parametrize("page", [page for page, text in (PAGES | RELEASED).items() if any(examples(text))])
def test_a_pages_examples_run(workplace, cli, monkeypatch, page):
    text = re.sub(r"(max.steps[ =])\d+", r"\g<1>1", (PAGES | RELEASED)[page])
    arrays = {"counts": jnp.ones((5, 13)), "logits": jnp.zeros((1, 2, 5)), "targets": jnp.array([[3, 0]])}
    names = arrays | {"grades": jnp.array([4]), "softgrade": softgrade}
    # Training is slow, so a released example that today's manual still has, word for word, runs only there.
    elsewhere = [*examples(PAGES["docs/researchers/training.md"])] if page in RELEASED else []
    for example in examples(text):
        if example is None:
            shutil.rmtree("versions", ignore_errors=True)  # Several examples write there.
        elif example in elsewhere and trains(example):
            continue
        elif isinstance(example, list):
            run_command(example, cli, monkeypatch)
        elif page != NEEDING_A_SERVER:
            for library in set(re.findall(r"^(?:import|from) (\w+)", example, re.MULTILINE)) & {*OPTIONAL_LIBRARIES}:
                pytest.importorskip(library)
            exec(example, names)


@pytest.mark.slow
def test_the_readmes_example_prints_what_it_shows(cli):
    found = blocks(PAGES["README.md"])
    place = [language for language, _ in found].index("text")
    words = commands(found[place - 1][1])[-1]
    module, *arguments = words[2:] if words[0] == "python" else words
    result = cli(*module.split(".")[1:], *arguments)
    # What a first use says of downloading and preparing is not part of the example.
    warnings = [line for line in result.err.splitlines() if line.startswith("warning:")]
    assert [*result.out.splitlines(), *warnings] == found[place][1].splitlines()


def test_the_example_of_a_study_is_valid(tmp_path):
    (tmp_path / "study.toml").write_text(dict(blocks(PAGES["docs/researchers/study.md"]))["toml"])
    assert read_study(tmp_path / "study.toml").config("PPMI, strength 2", 0).strength == 2


def test_the_results_page_quotes_the_studys_tables():
    tables = (ROOT / "experiments/study/results/tables.md").read_text(encoding="utf-8").replace("**", "")
    rows = [
        line.strip("| ").split(" | ") for line in PAGES["docs/researchers/results.md"].splitlines() if "] |" in line
    ]
    assert rows
    for name, _, *figures in rows:
        own = [line for line in tables.splitlines() if line.startswith(f"| {name} |")]
        assert any(all(f"| {figure} |" in line for figure in figures) for line in own), name


def test_the_python_reference_has_every_public_name():
    listed = re.findall(r"^::: \S+\.(\w+)$", PAGES["docs/reference/python.md"], re.MULTILINE)
    assert set(listed) >= set(softgrade.__all__)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], target


def test_the_site_builds_strictly(tmp_path):
    pytest.importorskip("mkdocstrings")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path], cwd=ROOT, check=True)
    assert "keeps its source" in (tmp_path / "reference" / "python.html").read_text(encoding="utf-8")
