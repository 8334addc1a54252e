"""The same adapter in `transformers` with PEFT, as they come: random batches, each padded to its longest pair."""

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration

from experiments.speed.lora import BASE, BATCH, RANK, STEPS, examples
from experiments.speed.workload import Reading, seconds
from softgrade.models.t5.pretrained import Pretrained

_NOT_A_TARGET = -100


def train(precision: str, base: str = BASE, steps: int = STEPS) -> Reading:
    """Pairs a second, after one step that is not counted."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_flush_denormal(True)  # As XLA does.
    folder = Pretrained.named(base).weight_files()[0].parent
    pretrained = T5ForConditionalGeneration.from_pretrained(folder, dtype=getattr(torch, precision), dropout_rate=0.0)
    lora = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=["q", "k", "v", "o", "wi_0", "wi_1", "wo"])
    model = get_peft_model(pretrained, lora).to(device).train()
    adapter = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(adapter, 1e-3, fused=True)
    pairs = examples(base, steps)

    def padded(rows: list[list[int]], padding: int) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=padding).to(device)

    def take(count: int) -> None:
        for start in range(0, count * BATCH, BATCH):
            batch = pairs[start : start + BATCH]
            source = padded([example.source for example in batch], 0)
            target = padded([example.target for example in batch], _NOT_A_TARGET)
            optimizer.zero_grad()
            model(input_ids=source, attention_mask=source != 0, labels=target, use_cache=False).loss.backward()
            torch.nn.utils.clip_grad_norm_(adapter, 1.0)
            optimizer.step()
        getattr(torch, device).synchronize()

    take(1)
    return {"rate": steps * BATCH / seconds(lambda: take(steps))}
