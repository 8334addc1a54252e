"""What training makes small: the loss of an adapter on a batch."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from experiments.verifier.batches import MOST_PAIRS, NO_PAIR, WIDTH, Batch
from experiments.verifier.examples import FAULT
from softgrade.models.deberta import network
from softgrade.models.deberta.network import Config, Positions, Weights
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.models.deberta.tokens import MARKS

TARGETS = (0.02, 0.2, 0.97)  # The risk wanted for each level. Labels are sometimes wrong, so none is 0 or 1.
TOKENS_IN_RISK = 0.5  # The weight of the pooled token logits in the risk's logit.
RANKING_WEIGHT = 0.5
TOKEN_WEIGHT = 0.12  # For the sum over a pair's tokens.
_TOKEN_HEAD_SIZE = 256
_CLASSIFIER_SHRINKAGE = 0.3  # The base is far surer of itself than it is right about rewrites.
_RARE_FAULT_LOGIT = -3.5  # About 3% of tokens are faulty.


def new_adapter_weights(base: Pretrained, first_layer: int, rank: int, seed: int) -> Weights:
    """Weights that leave the base's layers as they are, for training to start from."""
    random = np.random.default_rng(seed)

    def random_matrix(inputs: int, outputs: int) -> np.ndarray:
        return random.uniform(-1, 1, (inputs, outputs)) / inputs**0.5

    shapes = {name: base.layer(0)[name]["kernel"].shape for name in network.PRODUCTS}
    hidden = shapes["project"][0]
    classifier = base.classifier()
    classifier["output"] = jax.tree.map(lambda array: _CLASSIFIER_SHRINKAGE * array, classifier["output"])
    weights = {
        "marks": np.zeros((MARKS, hidden)),
        "layers": {
            str(index): {
                name: {"down": random_matrix(inputs, rank), "up": np.zeros((rank, outputs))}
                for name, (inputs, outputs) in shapes.items()
            }
            for index in range(first_layer, base.config.layers)
        },
        "pair_head": classifier,
        "token_head": {
            "hidden": {"kernel": random_matrix(hidden, _TOKEN_HEAD_SIZE), "bias": np.zeros(_TOKEN_HEAD_SIZE)},
            "output": {"kernel": random_matrix(_TOKEN_HEAD_SIZE, 1), "bias": np.full(1, _RARE_FAULT_LOGIT)},
        },
    }
    return jax.tree.map(lambda array: jnp.asarray(array, jnp.float32), weights)


class Objective:
    """The frozen base, and the loss of an adapter on it.

    The loop over layers stays in Python. So one layer is compiled once for all of them, and the layers below the
    adapter take no part in the backward pass.
    """

    def __init__(self, base: Pretrained) -> None:
        self._base = base
        self._embedding_norm = base.embedding_norm()
        self._layers = [jax.device_put(base.layer(index)) for index in range(base.config.layers)]
        norm, embeddings = base.relative_embeddings()
        distances = network.normalize(base.config, norm, jnp.asarray(embeddings))
        self._positions = [network.positions(base.config, layer["project"], distances, WIDTH) for layer in self._layers]

    def logits(
        self, adapter: Weights, batch: Batch
    ) -> tuple[Float[Array, "pairs classes"], Float[Array, "rows width"]]:
        """The pair head's logits, and the token head's."""
        config = self._base.config
        embedded = self._base.embed(batch.ids.ravel()).reshape(*batch.ids.shape, -1)
        states = network.normalize(config, self._embedding_norm, jnp.asarray(embedded))
        first_adapted = config.layers - len(adapter["layers"])
        for index, (frozen, tables) in enumerate(zip(self._layers, self._positions, strict=True)):
            lora = adapter["layers"].get(str(index), {})
            layer = {name: weights | lora.get(name, {}) for name, weights in frozen.items()}
            if index == first_adapted:
                states += adapter["marks"][batch.marks]
            if index < config.layers - 1:
                states = _layer(config, layer, tables, states, batch.pair_of_token)
        last_states = _layer(config, layer, tables, states, batch.pair_of_token, only=batch.first_tokens)
        return _head(adapter["pair_head"], last_states), _head(adapter["token_head"], states)[..., 0]

    def loss(self, adapter: Weights, batch: Batch) -> tuple[Array, Float[Array, " pairs"]]:
        """The loss, and each pair's logit of risk."""
        return _loss(*self.logits(adapter, batch), batch, self._base.labels.index("entailment"))


_head = jax.jit(network.head)


@partial(jax.jit, static_argnums=0)
def _layer(
    config: Config, layer: Weights, tables: Positions, states: Array, pair_of_token: Array, only: Array | None = None
) -> Array:
    """One layer's output for rows of tokens, or `only` for the tokens at those places."""
    projected = network.project(layer, states)
    attended = jax.lax.map(lambda row: network.attend(config, tables, *row), (projected, pair_of_token))
    if only is not None:
        states, attended = (rows.reshape(-1, rows.shape[-1])[only] for rows in (states, attended))
    return network.feed_forward(config, layer, states, attended)


@partial(jax.jit, static_argnums=3)
def _loss(class_logits: Array, token_logits: Array, batch: Batch, entailment: int) -> tuple[Array, Array]:
    is_pair = batch.levels != NO_PAIR
    own_tokens = (batch.pair_of_token.ravel() == jnp.arange(MOST_PAIRS)[:, None]) & batch.in_text.ravel()
    pooled_tokens = jax.nn.logsumexp(jnp.where(own_tokens, token_logits.ravel(), -30.0), axis=1)
    risks = network.logit_against(class_logits, entailment) + TOKENS_IN_RISK * pooled_tokens

    pair_losses = optax.sigmoid_binary_cross_entropy(risks, jnp.array(TARGETS)[batch.levels])
    token_losses = optax.sigmoid_binary_cross_entropy(token_logits, batch.faulty.astype(jnp.float32))

    # Each faulty rewrite should be riskier than the intact rewrites of its source.
    is_faulty = batch.levels == FAULT
    should_outrank = is_faulty[:, None] & ~is_faulty[None, :] & (batch.groups[:, None] == batch.groups[None, :])
    misrankings = should_outrank * jax.nn.softplus(risks[None, :] - risks[:, None])
    ranking_losses = misrankings.sum(1) / jnp.maximum(should_outrank.sum(1), 1)

    total = jnp.sum(is_pair * (pair_losses + RANKING_WEIGHT * ranking_losses))
    total += TOKEN_WEIGHT * jnp.sum(batch.in_text * token_losses)
    return total / is_pair.sum(), risks
