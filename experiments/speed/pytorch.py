"""The same network in eager PyTorch. All LSTMs are fused but the two cells around attention, which can't be."""

import torch
from torch import Tensor, nn

from experiments.speed.workload import BATCH, SIZES, SOURCE_LENGTH, TARGET_LENGTH, Reading, sentences, time_steps
from softgrade.cli.process import keep_freed_memory
from softgrade.config import BiLSTMConfig
from softgrade.text.vocabulary import END


class Network(nn.Module):
    """It is spared two costs: its sentences have no padding, and `nn.LSTM` has no dropout on its state."""

    def __init__(self, config: BiLSTMConfig) -> None:
        super().__init__()
        embedding, hidden, attention = config.embedding_size, config.hidden_size, config.attention_size
        between = config.dropout if config.layers > 1 else 0
        self.embedding = nn.Embedding(config.vocabulary_size, embedding)
        self.encoders = nn.ModuleList(nn.LSTM(embedding, hidden, config.layers, dropout=between) for _ in range(2))
        self.start = nn.Linear(2 * hidden, hidden)
        self.before, self.after = nn.LSTMCell(embedding, hidden), nn.LSTMCell(2 * hidden, hidden)
        self.upper = nn.ModuleList(nn.LSTM(hidden, hidden) for _ in range(config.layers - 1))
        self.to_keys, self.to_query = nn.Linear(2 * hidden, attention), nn.Linear(hidden, attention, bias=False)
        self.to_score = nn.Linear(attention, 1, bias=False)
        self.readout = nn.Linear(embedding + 3 * hidden, embedding)
        self.output_bias = nn.Parameter(torch.zeros(config.vocabulary_size))
        self.drop = nn.Dropout(config.dropout)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Each target token's loss. Time comes first."""
        embedded = self.drop(self.embedding(source))
        both = [self.encoders[0](embedded)[0], self.encoders[1](embedded.flip(0))[0].flip(0)]
        values = torch.cat(both, -1).transpose(0, 1).contiguous()
        keys, start = self.to_keys(values), self.start(values.mean(1)).tanh()
        previous = nn.functional.pad(self.drop(self.embedding(target[:-1])), (0, 0, 0, 0, 1, 0))
        state, states, contexts = (start, start), [], []
        for word in previous:
            state = self.before(word, state)
            attention = self.to_score((keys + self.to_query(state[0])[:, None]).tanh()).softmax(1)
            contexts.append(attention.transpose(1, 2).bmm(values)[:, 0])
            state = self.after(self.drop(contexts[-1]), state)
            states.append(state[0])
        top = torch.stack(states)
        for layer in self.upper:
            top = layer(self.drop(top), (start[None].to(top.dtype),) * 2)[0]
        readout = self.readout(torch.cat([previous, top, torch.stack(contexts)], -1)).tanh()
        logits = nn.functional.linear(readout, self.embedding.weight, self.output_bias)
        return nn.functional.cross_entropy(logits.flatten(0, 1), target.flatten(), reduction="none").view_as(target)


def train(size: str, steps: int, precision: str = "float32", batch: int = BATCH) -> Reading:
    config, device = SIZES[size], "cuda" if torch.cuda.is_available() else "cpu"
    keep_freed_memory(config)  # Every system gets this.
    if device == "cuda":
        torch.set_float32_matmul_precision("high")  # TensorFloat-32, as JAX and cuDNN use by default.
    torch.set_flush_denormal(True)  # As XLA does.
    network = Network(config).to(device)
    optimizer = torch.optim.Adam(network.parameters(), config.learning_rate, fused=True)
    source, target = (
        nn.functional.pad(torch.tensor(sentences(config, batch, length)), (0, 1), value=END).T.long().to(device)
        for length in (SOURCE_LENGTH, TARGET_LENGTH)
    )
    table = 1 + torch.rand(config.vocabulary_size, device=device)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=precision == "bfloat16"):
            losses = network(source, target)
        (table[target] * losses).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), config.clip_norm)
        optimizer.step()

    return time_steps(step, getattr(torch, device).synchronize, steps, batch)
