"""The manual's examples, word for word, in a folder that has the files that they name."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import docx
import jax.numpy as jnp
import openpyxl
import pytest

import softgrade
from experiments.study.plan import read_study
from softgrade import config
from softgrade.cli.arguments import Parser
from softgrade.corpus import starter
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.splits import load_splits
from softgrade.models.folder import save_model
from softgrade.models.stored import BUNDLED
from softgrade.training.preparation import prepare
from tests.toys import TINY, graded_pairs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("softgrade/bundled/*/README.md"))]
PAIRS = [pair._replace(grade=grade) for pair in graded_pairs()["train"][::9] for grade in range(2, 10)]
ONLY_FLAGS = re.compile(r"-m (data_prep|experiments)|--coordinator|--distributed|--data (data/|tfds:)")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """Ours, and `export`. Installing, testing and a cluster's launchers are left out."""
    lines = (line for block in blocks(page, "sh") for line in re.split(r"\n| && ", block.replace("\\\n", " ")))
    found = (re.sub(r'^(?:srun .*? {2,}|gcloud .*"(?=softgrade)(.*)"$)', r"\1", line) for line in lines)
    split = (shlex.split(line, comments=True) for line in found)
    return [words for words in split if words and not {"pip", "pytest", "spacy"}.intersection(words[:3])]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def workplace(toy_t5, tmp_path, monkeypatch):
    """Both bundled models are untrained toys, the presets are tiny, and the starter corpus is a few pairs."""
    monkeypatch.chdir(tmp_path)
    for name in ("small", "paper"):
        monkeypatch.setitem(config.PRESETS, name, TINY | {"max_steps": 1})
    monkeypatch.setitem(config.PRESETS, "t5", {"base": str(toy_t5), "lora_rank": 2, "max_steps": 1, "beam": 2})
    ladders = [starter.Ladder("", pair.source, {pair.grade: pair.target}) for pair in PAIRS]
    monkeypatch.setattr(starter, "ladders", lambda split: ladders)
    for name, preset in (("bilstm", "small"), ("t5", "t5")):
        save_model(prepare(softgrade.make_config(preset), load_splits(None), None).start, tmp_path / name)
        monkeypatch.setitem(BUNDLED, name, tmp_path / name)
    shutil.copytree(ROOT / "docs" / "example", "docs/example")
    write_splits(Path("corpus"), dict.fromkeys(("train", "valid", "test"), PAIRS))
    book, handout = openpyxl.Workbook(), docx.Document()
    for row in [("source", "target", "grade"), *(pair[:3] for pair in PAIRS)]:
        book.active.append(row)
    book.save("pairs.xlsx")
    handout.add_paragraph("Colossal erosion occurred.")
    handout.save("handout.docx")
    for name in ("sources.txt", "src.txt", "out.txt", "ref.0", "ref.1"):
        Path(name).write_text("The colossal dog ran.\n")
    Path("grades.txt").write_text("4\n")
    Path("run.toml").write_text("patience = 2\n")
    return tmp_path


class Parsed(BaseException):
    pass


def check_flags(words, monkeypatch):
    def parse_and_stop(parser, argv=None):
        raise Parsed(parse(parser, argv))

    module, *arguments = words[2:] if words[0] == "python" else words
    parse = Parser.parse_args
    with monkeypatch.context() as patch, pytest.raises(Parsed):
        patch.setattr(Parser, "parse_args", parse_and_stop)
        patch.setattr(sys, "argv", [module, *arguments])
        runpy.run_module(module)["main"]()


@pytest.mark.filterwarnings("ignore::softgrade.SoftgradeWarning", "ignore:.*found in sys.modules")
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=name_of)
def test_a_pages_examples_run(request, cli, monkeypatch, page):
    for words in commands(page):
        if ONLY_FLAGS.search(shlex.join(words)):
            if "experiments.bilstm.recipe" in words:
                pytest.importorskip("spacy")
            check_flags(words, monkeypatch)
            continue
        folder = request.getfixturevalue("workplace")
        if words[0] == "export":
            monkeypatch.setenv(*words[1].split("="))
            continue
        if "runs/small-ppmi-0" in words:
            shutil.copytree(folder / "bilstm", "runs/small-ppmi-0")
        arguments = re.sub(r"^python -m softgrade\.|^softgrade ", "", shlex.join(words))
        result = cli(*shlex.split(arguments), stdin=b"The colossal dog ran.")
        assert result.status == 0, f"{arguments}: {result.err}"
    # tests/test_devices.py runs the one that needs several devices.
    for example in blocks(page, "python") if page.name != "devices.md" else []:
        shutil.rmtree("versions", ignore_errors=True)
        arrays = {"counts": jnp.ones((5, 13)), "logits": jnp.zeros((1, 2, 5)), "targets": jnp.array([[3, 0]])}
        exec(example, arrays | {"grades": jnp.array([4]), "softgrade": softgrade})


def test_the_readmes_first_example_prints_what_it_shows(cli, hub_model):
    hub_model("google/flan-t5-base")
    result = cli("decode", *commands(PAGES[0])[0][3:])
    assert result.out + result.err == blocks(PAGES[0], "text")[0]


def test_the_example_of_a_study_is_valid(tmp_path):
    (tmp_path / "study.toml").write_text(blocks(ROOT / "docs" / "study.md", "toml")[0])
    assert read_study(tmp_path / "study.toml").config("PPMI, strength 2", 0).strength == 2


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (path := page.parent / target if target else page).exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
