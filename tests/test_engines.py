"""The two engines that run a model here, against each other and against what a request asks for."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from softgrade.engines import loading
from softgrade.engines.ct2.engine import CTranslate2Engine
from softgrade.engines.jax_engine import JaxEngine
from softgrade.engines.loading import load_engine
from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.engines.tokens import make_jobs
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import COLUMNS
from softgrade.models.folder import load_model
from softgrade.models.t5.pretrained import Pretrained
from softgrade.text.terms import Terms
from softgrade.text.words import words
from tests.toy_t5 import write_toy_model

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "format_1"
TEXTS = ["The colossal dog ran.", "The 水 hid. The goat sat. The Ł ate.", "The bird slept. The colossal fish ate.", ""]
REQUESTS = [Request(text=text, grade=grade, condense=grade == 8) for text in TEXTS for grade in (2, 8)]
LANTERNS = "Although Łukasz purchased numerous lanterns, he subsequently donated them to the 水 festival."


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOFTGRADE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def toy_model(toy_t5, tmp_path_factory):
    return write_toy_model(Pretrained.named(str(toy_t5)), tmp_path_factory.mktemp("adapter"))


@pytest.fixture(scope="module")
def both(toy_model):
    return [load_engine(toy_model, engine=name, precision="float32") for name in ("jax", "ctranslate2")]


def written(engine, requests):
    return [[(candidate.text, candidate.ended) for candidate in found] for found in engine.generate(requests)]


def test_the_engines_agree_in_float32(both):
    by_jax, by_ctranslate2 = (written(engine, REQUESTS) for engine in both)
    assert by_jax == by_ctranslate2
    assert len({found[0] for found in by_jax}) >= 4


def test_they_agree_on_a_model_with_all_its_weights_trained(toy_t5, tmp_path):
    folder = write_toy_model(Pretrained.named(str(toy_t5)), tmp_path, rank=0)
    engines = (load_engine(folder, engine=name, precision="float32") for name in ("jax", "ctranslate2"))
    by_jax, by_ctranslate2 = (written(engine, REQUESTS) for engine in engines)
    assert by_jax == by_ctranslate2


def test_they_agree_when_each_row_has_its_own_bans_and_prefix(both):
    free = written(both[0], REQUESTS)
    steered = [
        replace(request, avoid=("The", "big", "huge", "dog", "sat", "hid")[n % 3 :], prefix="The cat" * (n % 2))
        for n, request in enumerate(REQUESTS)
    ]
    by_jax, by_ctranslate2 = (written(engine, steered) for engine in both)
    assert by_jax == by_ctranslate2 != free
    assert all(words(found[0][0])[:2] == ["The", "cat"] for found in by_jax[1::2])


@pytest.mark.parametrize("number", [0, 1], ids=["jax", "ctranslate2"])
def test_a_term_to_keep_is_written(both, number):
    request = Request(text="The colossal goat sat.", grade=2)
    free, kept = (found[0][0] for found in written(both[number], [request, replace(request, keep=("goat",))]))
    assert "goat" not in free and "goat" in kept


@pytest.mark.parametrize("number", [0, 1], ids=["jax", "ctranslate2"])
def test_candidates_do_not_depend_on_the_other_requests(both, number):
    requests = [
        *REQUESTS[:3],
        replace(REQUESTS[4], avoid=("The",), prefix="goat"),
        replace(REQUESTS[5], keep=("fish",)),
    ]
    assert written(both[number], requests) == [written(both[number], [request])[0] for request in requests]


@pytest.mark.parametrize("number", [0, 1], ids=["jax", "ctranslate2"])
def test_a_text_that_is_too_long_gets_a_notice_and_no_candidates(both, number):
    engine, long = both[number], "The dog ran. " * 30
    assert (engine.obstacle(long).code, engine.obstacle("The dog ran.")) == ("too_long", None)
    assert [len(found) for found in engine.generate([Request(text=long, grade=2), REQUESTS[0]])] == [0, 1]
    assert engine.generate([]) == []


def test_a_beam_gives_as_many_candidates_as_were_asked_for_best_first(both):
    requests = [replace(REQUESTS[0], beam=4, count=count) for count in (1, 3)]
    one, three = both[1].generate(requests)
    assert ([best.text for best in one], len(three)) == ([three[0].text], 3)
    assert three == sorted(three, key=lambda candidate: (not candidate.ended, -candidate.score))


@pytest.mark.slow
def test_the_engines_agree_on_flan_t5_small(hub_model):
    hub_model("google/flan-t5-small")
    greedy = [Request(text=text, grade=2) for text in ("Łukasz purchased lanterns.", "The tide eroded the cliff.")]
    requests = [*greedy, replace(greedy[1], avoid=("tide", "Tide")), replace(greedy[1], prefix="The sea")]
    requests += [replace(greedy[1], beam=3)]
    engines = (load_engine(STORED / "adapter", engine=name, precision="float32") for name in ("jax", "ctranslate2"))
    by_jax, by_ctranslate2 = ([found[0] for found in engine.generate(requests)] for engine in engines)
    assert [best.text for best in by_jax] == [best.text for best in by_ctranslate2]
    # CTranslate2 shares a banned token's probability among the others, so only the rows with no ban are compared.
    for row in (1, 3, 4):
        assert by_ctranslate2[row].score == pytest.approx(by_jax[row].score, abs=2e-3)


@pytest.mark.slow
def test_the_bundled_adapter_keeps_avoids_and_begins_as_asked_in_int8(hub_model):
    hub_model("google/flan-t5-base")
    plain = Request(text=LANTERNS, grade=3)
    requests = [
        plain,
        replace(plain, keep=("purchased", "donated")),
        replace(plain, avoid=("bought", "gave")),
        replace(plain, prefix="Łukasz got"),
        replace(plain, keep=("purchased",), avoid=("gave",), beam=3, count=2),
    ]
    free, kept, avoided, begun, beamed = (found[0].text for found in load_engine("t5").generate(requests))
    assert {"Łukasz", "水", "bought", "gave"} <= set(words(free))
    assert len(Terms("purchased, donated").found_in(kept)) == 2
    assert not {"bought", "gave"} & set(words(avoided))
    assert begun.startswith("Łukasz got ")
    assert "purchased" in beamed and "gave" not in beamed


def test_the_bilstm_keeps_avoids_and_begins_as_asked():
    plain = Request(text="The committee did not approve the proposal.", grade=4, beam=4)
    requests = [
        plain,
        replace(plain, keep=("proposal",)),
        replace(plain, avoid=("plan",)),
        replace(plain, prefix="Our"),
    ]
    free, kept, avoided, begun = (found[0].text for found in load_engine("bilstm").generate(requests))
    assert ("plan" in free, "proposal" in kept, "plan" in avoided, words(begun)[0]) == (True, True, False, "Our")


def test_avoiding_a_word_does_not_bar_a_longer_one_that_it_begins():
    model = load_model("bilstm").model
    short = tuple(model.tokenize("art"))
    assert tuple(model.tokenize("artless"))[: len(short)] == short

    def banned(**texts):
        return make_jobs(model, [Request(grade=3, avoid=("art",), **texts)], condenses=False)[0].banned

    assert banned(text="It is art.") == {short}
    assert banned(text="It is artless art.") == banned(text="It is art.", before="He is artless.") == set()


def test_a_bias_steers_only_its_own_grade():
    trained = load_model(STORED / "run")
    bias = np.zeros((trained.model.vocabulary_size, COLUMNS), np.float32)
    bias[trained.model.tokenize("big"), 2] = -30
    requests = [Request(text="The colossal dog ran.", grade=grade) for grade in (2, 5)]
    lowered, untouched = (found[0].text for found in JaxEngine(trained, bias=bias).generate(requests))
    assert "big" not in lowered and untouched == "The huge dog ran."


def test_auto_is_ctranslate2_for_a_t5_on_a_cpu_and_jax_for_all_else(toy_model, monkeypatch):
    monkeypatch.setattr(loading, "_has_accelerator", lambda: False)
    assert isinstance(load_engine(toy_model), CTranslate2Engine)
    assert isinstance(load_engine(toy_model, precision="bfloat16"), JaxEngine)
    assert isinstance(load_engine(STORED / "run"), JaxEngine)
    monkeypatch.setattr(loading, "_has_accelerator", lambda: True)
    assert isinstance(load_engine(toy_model), JaxEngine)


@pytest.mark.parametrize(
    ("model", "choices", "message"),
    [
        ("bilstm", {"engine": "ctranslate2"}, "runs only T5"),
        ("bilstm", {"precision": "int8"}, "float32, bfloat16 with JAX"),
        ("t5", {"engine": "ctranslate2", "precision": "bfloat16"}, "int8 or float32"),
        ("t5", {"engine": "onnx"}, "one of auto, jax, ctranslate2"),
        ("verifier", {}, "does not exist"),
    ],
)
def test_what_an_engine_cannot_do_is_refused(model, choices, message):
    with pytest.raises(SoftgradeError, match=message):
        load_engine(model, **choices)


class Echo(Engine):
    def __init__(self, model, precision, on_progress):
        self.model = model

    def generate(self, requests):
        return [[Candidate(f"{self.model}: {request.text}")] for request in requests]


def test_a_new_engine_is_one_line_in_the_registry(monkeypatch):
    monkeypatch.setitem(loading.ENGINES, "echo", "tests.test_engines:Echo")
    assert written(load_engine("mine", engine="echo"), REQUESTS[:1]) == [[("mine: The colossal dog ran.", True)]]


def imported_by(code, tmp_path):
    program = f"import sys, softgrade\n{code}\nprint(*{{name.split('.')[0] for name in sys.modules}})"
    environment = os.environ | {"SOFTGRADE_CACHE": str(tmp_path)}
    return set(subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=environment, text=True).split())


def test_converting_and_running_a_t5_imports_neither_jax_nor_pytorch(toy_model, tmp_path):
    code = f"softgrade.load({str(toy_model)!r}, engine='ctranslate2').rewrite(['The dog ran.'], 2, raw=True)"
    assert imported_by(code, tmp_path) & {"ctranslate2", "jax", "flax", "torch", "orbax"} == {"ctranslate2"}


def test_rewriting_with_jax_never_imports_orbax(tmp_path):
    code = f"softgrade.load({str(STORED / 'run')!r}).rewrite(['The dog ran.'], 2, raw=True)\n"
    code += "import softgrade.cli.decode, softgrade.cli.level, softgrade.verification.learned"
    assert imported_by(code, tmp_path) & {"jax", "orbax", "torch"} == {"jax"}


@pytest.mark.skipif(sys.platform != "linux", reason="only there does XDG_CACHE_HOME move the cache")
def test_a_damaged_compilation_cache_heals_itself(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "JAX_COMPILATION_CACHE_DIR"}
    environment |= {"XDG_CACHE_HOME": str(tmp_path), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    program = "from softgrade.cli.running import run\nrun(lambda: print(__import__('jax').jit(lambda x: x + 1)(1)))"

    def run():
        done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=environment, capture_output=True)
        return done.stdout.strip(), done.stderr

    run()
    (entry,) = tmp_path.rglob("*-cache")
    entry.write_bytes(b"damaged")
    assert run() == (b"2", b"")
    assert len(entry.read_bytes()) > 100
