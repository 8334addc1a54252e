"""Converted models: their accuracy, and their life in the cache."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import numpy as np
import pytest

from softgrade.engines.ct2 import cache
from softgrade.engines.loading import load_engine
from softgrade.engines.protocol import Request
from softgrade.errors import SoftgradeError
from softgrade.models.stored import open_model
from softgrade.models.t5.pretrained import Pretrained
from softgrade.progress import Cancelled, ignore_progress
from tests.toy_t5 import write_toy_model


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SOFTGRADE_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def adapters(toy_t5, tmp_path_factory):
    base = Pretrained.named(str(toy_t5))
    return [write_toy_model(base, tmp_path_factory.mktemp("adapter"), seed=seed) for seed in (0, 1)]


@pytest.fixture
def model(adapters, tmp_path):
    return shutil.copytree(adapters[0], tmp_path / "model")


def use(model):
    """What the model writes, and whether it had to be converted."""
    stages = []
    engine = load_engine(model, engine="ctranslate2", on_progress=lambda progress: stages.append(progress.stage))
    return engine.generate([Request(text="The dog ran.", grade=2)])[0][0].text, "preparing the model" in stages


def folders():
    return list(cache.sources())


def test_int8_is_as_ctranslate2_itself_would_quantise(model):
    def log_probs(stored_as, run_as):
        network = cache.converted(open_model(model), stored_as, ignore_progress) / cache.NETWORK
        translator = ctranslate2.Translator(str(network), compute_type=run_as)
        return np.array(translator.score_batch([list("56789")], [list("98765")])[0].log_probs)

    ours, theirs, exact = log_probs("int8", "int8"), log_probs("float32", "int8"), log_probs("float32", "float32")
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert not np.allclose(ours, exact, atol=1e-4)


def test_a_model_is_converted_once_wherever_it_is_moved_to(model, tmp_path, monkeypatch):
    text, was_converted = use(model)
    assert was_converted
    monkeypatch.setattr(Pretrained, "arrays", lambda *_: pytest.fail("the base's weights were read"))
    assert use(model.rename(tmp_path / "moved")) == (text, False)


def test_a_retrained_model_is_converted_again_and_replaces_the_old_conversion(model, adapters):
    before, _ = use(model)
    shutil.copyfile(adapters[1] / "weights.safetensors", model / "weights.safetensors")
    after, was_converted = use(model)
    assert (after != before, was_converted, len(folders())) == (True, True, 1)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "zeroed in part": lambda path: path.write_bytes(path.read_bytes()[:-99] + bytes(9) + path.read_bytes()[-90:]),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", ["network/model.bin", "network/config.json", "spiece.model", "manifest.json"])
def test_a_damaged_conversion_heals_itself(model, file, damage, monkeypatch):
    monkeypatch.setattr(cache, "_QUICK_TO_HASH", 0)  # As for a model of real size.
    text, _ = use(model)
    DAMAGE[damage](folders()[0] / file)
    assert [use(model), use(model)] == [(text, True), (text, False)]


def test_a_cancelled_conversion_leaves_nothing(model):
    def cancel(progress):
        if progress.done == 10:
            raise Cancelled

    with pytest.raises(Cancelled):
        load_engine(model, engine="ctranslate2", on_progress=cancel)
    assert [path for path in cache.cache_folder().iterdir() if path.is_dir()] == []


def test_of_several_that_start_at_once_only_one_converts(model):
    with ThreadPoolExecutor(4) as pool:  # Each takes the lock through a file of its own, as a process would.
        texts, converted = zip(*pool.map(use, [model] * 4), strict=True)
    assert (len(set(texts)), sum(converted)) == (1, 1)


def test_a_cache_that_cannot_be_written_is_one_line(model, tmp_path):
    (tmp_path / "cache").write_text("Nothing can be made under a file, even by root.")
    with pytest.raises(SoftgradeError, match="cannot prepare the model .* set SOFTGRADE_CACHE"):
        use(model)


def test_a_damaged_adapter_is_named(model):
    DAMAGE["cut short"](model / "weights.safetensors")
    with pytest.raises(SoftgradeError, match="model is damaged or incomplete"):
        use(model)
