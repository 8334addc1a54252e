"""One adapter's decoding in softgrade, in transformers on PyTorch, and in CTranslate2."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from experiments.speed.workload import THREADS, Reading, seconds
from softgrade.corpus.starter import ladders

_SENTENCES, _BATCH, _BEAM = 64, 32, 4
_GRADES = range(2, 9)


def write_peers_models(folder: str) -> Reading:
    """The peers get the adapter merged into the weights, and the very ids and length limits that softgrade uses."""
    import torch
    from ctranslate2.converters import TransformersConverter
    from flax.traverse_util import flatten_dict
    from transformers import AutoTokenizer, T5ForConditionalGeneration

    from softgrade.models.folder import load_model
    from softgrade.models.t5.shape import LORA, LORA_SCALE
    from softgrade.models.t5.model import T5
    from softgrade.models.t5.pretrained import checkpoint_names

    trained = load_model("t5")
    model, adapter = trained.model, flatten_dict(trained.params[LORA], sep="/")
    assert isinstance(model, T5)
    base = model.pretrained
    merged = T5ForConditionalGeneration.from_pretrained(base.name, revision=base.revision)
    for stored, own in checkpoint_names(base.shape()):
        if (name := own.removesuffix("kernel")) + "up" in adapter:
            change = LORA_SCALE * adapter[name + "down"] @ adapter[name + "up"]
            merged.get_parameter(stored).data += torch.tensor(np.array(change)).T
    merged.save_pretrained(f"{folder}/transformers")
    AutoTokenizer.from_pretrained(base.name, revision=base.revision).save_pretrained(f"{folder}/transformers")
    TransformersConverter(f"{folder}/transformers").convert(f"{folder}/ctranslate2")
    tokens = sorted(((model.tokenize(text), grade) for text, grade in _asked()), key=lambda row: -len(row[0]))
    rows = [(model.source_ids(ids, grade), model.output_limit(len(ids))) for ids, grade in tokens]
    Path(folder, "sources.json").write_text(json.dumps(rows))
    return {}


def _asked() -> list[tuple[str, int]]:
    return [(ladder.original, _GRADES[n % len(_GRADES)]) for n, ladder in enumerate(ladders("valid")[:_SENTENCES])]


def _time_batches(folder: str, search: Callable[[list[list[int]], int], list[int]]) -> Reading:
    """`search` takes sources and a length limit, and gives the outputs' lengths."""
    rows, lengths = json.loads(Path(folder, "sources.json").read_text()), []

    def search_all() -> None:
        for start in range(0, len(rows), _BATCH):
            sources, limits = zip(*rows[start : start + _BATCH], strict=True)
            lengths.extend(search(list(sources), max(limits)))

    search([rows[0][0]], 3)
    return {"rate": len(rows) / seconds(search_all), "length": sum(lengths) / len(rows)}


def transformers(folder: str) -> Reading:
    import torch
    from transformers import T5ForConditionalGeneration

    model = T5ForConditionalGeneration.from_pretrained(f"{folder}/transformers", dtype=torch.float32)

    def search(sources: list[list[int]], limit: int) -> list[int]:
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, sources)), batch_first=True)
        found = model.generate(ids, attention_mask=ids != 0, num_beams=_BEAM, max_new_tokens=limit)
        return (found > 1).sum(1).tolist()

    return _time_batches(folder, search)


def ctranslate2(folder: str, precision: str) -> Reading:
    from ctranslate2 import Translator

    translator = Translator(f"{folder}/ctranslate2", compute_type=precision, intra_threads=THREADS)
    pieces = json.loads(Path(folder, "ctranslate2", "shared_vocabulary.json").read_bytes())

    def search(sources: list[list[int]], limit: int) -> list[int]:
        spelt = [[pieces[index] for index in source] for source in sources]
        found = translator.translate_batch(spelt, beam_size=_BEAM, max_decoding_length=limit)
        return [len(result.hypotheses[0]) for result in found]

    return _time_batches(folder, search)


def ours(folder: str) -> Reading:
    from softgrade.models.folder import load_model
    from softgrade.search.generation import Request, SearchSettings, generate

    trained = load_model("t5")
    model, texts = trained.model, list[str]()
    requests = [Request(text, model.tokenize(text), grade) for text, grade in _asked()]

    def search(requests: list[Request]) -> None:
        texts[:] = [best.text for _, (best,) in generate(model, trained.params, requests, SearchSettings(beam=_BEAM))]

    search(requests)  # It compiles.
    rate = len(requests) / seconds(lambda: search(requests))
    return {"rate": rate, "length": sum(len(model.tokenize(text)) for text in texts) / len(texts)}
