"""Models for PyTorch: `softgrade export`, and the manual's recipe for the loss."""

import re
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

import softgrade
from softgrade.corpus.batches import pad
from softgrade.models.folder import load_model
from softgrade.models.t5 import exporting
from softgrade.models.t5.pretrained import Pretrained
from tests.toy_t5 import write_toy_model

RECIPE = Path(__file__).parents[1] / "docs" / "researchers" / "pytorch.md"


@pytest.mark.parametrize(("format", "rank"), [("peft", 2), ("transformers", 2), ("transformers", 0)])
def test_an_exported_model_gives_our_logits(cli, toy_t5, tmp_path, monkeypatch, format, rank):
    torch, transformers, peft = map(pytest.importorskip, ("torch", "transformers", "peft"))
    monkeypatch.setattr(exporting, "_SHARD_BYTES", 50_000)
    folder, out = write_toy_model(Pretrained.named(str(toy_t5)), tmp_path / "model", rank), tmp_path / "out"
    assert cli("export", "--model", folder, "--format", format, "--output", out).status == 0
    if format == "peft":
        theirs = peft.AutoPeftModelForSeq2SeqLM.from_pretrained(out)
    else:
        theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(out)
        assert len(list(out.glob("*.safetensors"))) > 1
    trained = load_model(folder)
    model, texts = trained.model, ["The colossal dog ran.", "The cat."]
    source = pad([model.source_ids(model.tokenize(text), 5) for text in texts], 2, 32)
    target = pad([[*model.tokenize(text), model.end_id] for text in reversed(texts)], 2, 16)
    with torch.no_grad():
        ids, labels = torch.tensor(source).long(), torch.tensor(target).long()
        found = theirs(input_ids=ids, attention_mask=ids != 0, labels=labels).logits.numpy()
    expected = np.asarray(jax.jit(model.network.logits)(trained.params, source, target))
    assert np.abs(found - expected)[target != 0].max() < 1e-4


def test_the_exported_tokeniser_gives_our_ids(cli, hub_model, tmp_path):
    transformers = pytest.importorskip("transformers")
    folder = write_toy_model(hub_model("google/flan-t5-small"), tmp_path / "model")
    cli("export", "--model", folder, "--format", "peft", "--output", tmp_path / "out")
    model, text = load_model(folder, with_base=False).model, "The tide didn't erode 1,200 cliffs."
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    assert tokenizer(f"Rewrite for grade 5: {text}").input_ids == model.source_ids(model.tokenize(text), 5)


def test_exporting_needs_no_pytorch(toy_t5, tmp_path):
    folder = write_toy_model(Pretrained.named(str(toy_t5)), tmp_path / "model")
    blocked = "import runpy, sys; sys.modules['torch'] = None; runpy.run_module('softgrade.export', {}, '__main__')"
    flags = ["--model", folder, "--format", "transformers", "--output", tmp_path / "out"]
    subprocess.run([sys.executable, "-c", blocked, *flags], check=True)
    assert (tmp_path / "out" / "config.json").exists()


def test_what_cannot_be_exported_is_refused_and_leaves_nothing(cli, toy_t5, tmp_path):
    base = Pretrained.named(str(toy_t5))
    whole, damaged = write_toy_model(base, tmp_path / "whole", 0), write_toy_model(base, tmp_path / "damaged")
    (damaged / "weights.safetensors").write_bytes(b"cut")
    for model, format, output, cause in [
        ("bilstm", "peft", "out", "only a T5"),
        (whole, "peft", "out", "no adapter"),
        (whole, "transformers", "damaged", "already exists"),
        (damaged, "transformers", "out", "damaged or incomplete"),
    ]:
        result = cli("export", "--model", model, "--format", format, "--output", tmp_path / output)
        assert (result.status, cause in result.err) == (2, True), result.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["damaged", "whole"]


def test_the_pytorch_recipe_gives_our_loss_and_gradient():
    torch = pytest.importorskip("torch")
    blocks = re.findall(r"```python\n(.*?)```", RECIPE.read_text(encoding="utf-8"), re.DOTALL)
    (recipe,) = (block for block in blocks if "def weighted_loss" in block)
    exec(recipe, defined := {})
    rng = np.random.default_rng(0)
    logits, targets = rng.normal(size=(3, 5, 7)).astype(np.float32), rng.integers(7, size=(3, 5))
    mask, grades = np.arange(5) < np.array([[5], [2], [4]]), np.array([2, 12, 5])
    table = np.array(softgrade.weight_table(rng.integers(9, size=(7, 13))))
    weights = table[targets, grades[:, None]]
    loss, gradient = jax.value_and_grad(softgrade.weighted_cross_entropy)(logits, targets, weights, mask)
    leaf = torch.tensor(logits, requires_grad=True)
    found = defined["weighted_loss"](leaf, *map(torch.tensor, (np.where(mask, targets, -100), grades, table)))
    found.backward()
    assert found.item() == pytest.approx(float(loss), rel=1e-5)
    np.testing.assert_allclose(leaf.grad, gradient, atol=1e-6)
