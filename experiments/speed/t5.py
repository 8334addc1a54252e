"""One adapter's decoding in softgrade and in transformers on PyTorch, with the same weights, inputs and beam.

The model is the default one. SOFTGRADE_MODEL names another T5.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from experiments.speed.workload import Reading, seconds
from softgrade.corpus.starter import ladders
from softgrade.engines.ct2.engine import CTranslate2Engine
from softgrade.engines.loading import load_engine
from softgrade.engines.protocol import Request
from softgrade.engines.tokens import make_jobs
from softgrade.errors import SoftgradeError
from softgrade.models.stored import open_model
from softgrade.models.t5.merged import merged_arrays
from softgrade.models.t5.pretrained import checkpoint_names
from softgrade.models.t5.text import T5Text

SENTENCES = 64
_PEERS_BATCH = 32
_GRADES = range(2, 9)


def _requests(count: int, beam: int) -> list[Request]:
    texts = [ladder.original for ladder in ladders("valid")[:count]]
    return [Request(text=text, grade=_GRADES[n % len(_GRADES)], beam=beam) for n, text in enumerate(texts)]


def _text() -> T5Text:
    stored = open_model()
    if stored.base is None:
        raise SoftgradeError("this part times a T5, and SOFTGRADE_MODEL names another model")
    settings = {name: stored.config[name] for name in ("max_length", "grade_token")}
    return T5Text(pretrained=stored.base, **settings)


def prepare(folder: str) -> Reading:
    """Writes the merged weights for transformers, and lets softgrade convert its own. Neither is timed."""
    base = _text().pretrained
    theirs = {own: stored for stored, own in checkpoint_names(base.shape())}
    arrays = {theirs[name]: np.ascontiguousarray(array) for name, array in merged_arrays(open_model())}
    save_file(arrays, Path(folder, "model.safetensors"), {"format": "pt"})
    Path(folder, "config.json").write_bytes(base.file("config.json").read_bytes())
    load_engine()
    return {}


def transformers(folder: str, beam: int, count: int = SENTENCES) -> Reading:
    """In float32, on batches sorted by length, with the very ids and length limits that softgrade uses."""
    import torch
    from transformers import T5ForConditionalGeneration

    model = T5ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)
    jobs = sorted(make_jobs(_text(), _requests(count, beam), condenses=False).values(), key=lambda job: -job.limit)
    lengths: list[int] = []

    def search_all() -> None:
        for start in range(0, len(jobs), _PEERS_BATCH):
            batch = jobs[start : start + _PEERS_BATCH]
            ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(job.source) for job in batch], batch_first=True)
            found = model.generate(ids, attention_mask=ids != 0, num_beams=beam, max_new_tokens=batch[0].limit)
            lengths.extend((found > 1).sum(1).tolist())

    model.generate(torch.tensor([jobs[0].source]), max_new_tokens=3)
    return {"rate": len(jobs) / seconds(search_all), "length": sum(lengths) / len(jobs)}


def ours(beam: int, count: int = SENTENCES) -> Reading:
    """With the default engine and precision."""
    engine, requests, text = load_engine(), _requests(count, beam), _text()
    outputs: list[str] = []

    def search(requests: list[Request]) -> None:
        outputs[:] = [found[0].text for found in engine.generate(requests)]

    search(requests[:1] if isinstance(engine, CTranslate2Engine) else requests)  # JAX compiles for each shape.
    rate = len(requests) / seconds(lambda: search(requests))
    return {"rate": rate, "length": sum(len(text.tokenize(output)) for output in outputs) / len(outputs)}
