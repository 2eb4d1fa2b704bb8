"""The first layers of an ESM-2 network, on PyTorch. Only this module imports it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from dendrolab.core.arrays import Floats
from dendrolab.embed.models import Architecture

# Training hid this share of the tokens, and the model scales its input to match.
_HIDDEN_IN_TRAINING = 0.15 * 0.8
_ROTARY_BASE = 10_000.0


class _Layer(NamedTuple):
    """Each part is a weight and a bias."""

    attention_norm: list[Tensor]
    query_key_value: list[Tensor]
    attention_out: list[Tensor]
    feed_norm: list[Tensor]
    feed_in: list[Tensor]
    feed_out: list[Tensor]


class Network:
    """Matrix products run at the lowest precision that is fast here; sums stay in float32."""

    def __init__(self, architecture: Architecture, weights: Path) -> None:
        self.architecture = architecture
        self.device, self.precision = _hardware()
        with safe_open(weights, "pt") as file:
            names = {name.removeprefix("esm."): name for name in file.keys()}  # noqa: SIM118

            def read(name: str) -> Tensor:
                tensor: Tensor = file.get_tensor(names[name])
                return tensor.to(self.device, torch.float32)

            def part(layer: int, name: str) -> list[Tensor]:
                return [read(f"encoder.layer.{layer}.{name}.{kind}") for kind in ("weight", "bias")]

            def narrow(tensors: Sequence[Tensor]) -> list[Tensor]:
                return [tensor.to(self.precision) for tensor in tensors]

            def projections(layer: int) -> list[Tensor]:
                parts = (part(layer, f"attention.self.{one}") for one in ("query", "key", "value"))
                return [
                    torch.cat([self._paired(query), self._paired(key), value])
                    for query, key, value in zip(*parts, strict=True)
                ]

            scale = 1 - _HIDDEN_IN_TRAINING * architecture.token_dropout
            self._words = scale * read("embeddings.word_embeddings.weight")
            self._layers = [
                _Layer(
                    part(layer, "attention.LayerNorm"),
                    narrow(projections(layer)),
                    narrow(part(layer, "attention.output.dense")),
                    part(layer, "LayerNorm"),
                    narrow(part(layer, "intermediate.dense")),
                    narrow(part(layer, "output.dense")),
                )
                for layer in range(architecture.depth)
            ]

    @torch.inference_mode()
    def mean_vectors(self, batch: Sequence[str]) -> Floats:
        """For each sequence, the mean of its residues' standardised states."""
        tokens = torch.from_numpy(self.architecture.tokenise(batch)).to(self.device)
        lengths = torch.tensor([[len(row)] for row in batch], device=self.device)
        places = torch.arange(tokens.shape[1], device=self.device)
        visible = (places < lengths + 2)[:, None, None]
        state, turns = self._words[tokens], self._turns(places)
        for layer in self._layers:
            state += self._attend(self._normed(state, layer.attention_norm), layer, turns, visible)
            wide = functional.linear(self._normed(state, layer.feed_norm), *layer.feed_in)
            state += functional.linear(functional.gelu(wide), *layer.feed_out)
        shares = ((places > 0) & (places <= lengths)) / lengths
        means = shares[:, None] @ functional.layer_norm(state, state.shape[-1:])
        return np.asarray(means[:, 0].cpu().numpy())

    def _attend(self, normed: Tensor, layer: _Layer, turns: Tensor, visible: Tensor) -> Tensor:
        projected = functional.linear(normed, *layer.query_key_value)
        projected = projected.view(*normed.shape[:2], 3, self.architecture.num_attention_heads, -1)
        pairs = torch.view_as_complex(torch.unflatten(projected[:, :, :2].float(), -1, (-1, 2)))
        projected[:, :, :2] = torch.view_as_real(pairs.mul_(turns)).flatten(-2)
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, visible)
        return functional.linear(mixed.transpose(1, 2).flatten(2), *layer.attention_out)

    def _normed(self, state: Tensor, norm: list[Tensor]) -> Tensor:
        weight, bias = norm
        epsilon = self.architecture.layer_norm_eps
        return functional.layer_norm(state, weight.shape, weight, bias, epsilon).to(self.precision)

    def _paired(self, rows: Tensor) -> Tensor:
        """Put the rows that rotate together side by side, as the parts of a complex number."""
        halves = rows.reshape(self.architecture.num_attention_heads, 2, -1, *rows.shape[1:])
        return halves.transpose(1, 2).reshape(rows.shape)

    def _turns(self, places: Tensor) -> Tensor:
        """Rotary positions, as complex factors."""
        width = self.architecture.hidden_size // self.architecture.num_attention_heads
        speeds = _ROTARY_BASE ** -(torch.arange(0, width, 2, device=self.device) / width)
        angles = torch.outer(places, speeds)[:, None, None]
        return torch.complex(angles.cos(), angles.sin())


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Whole batches on separate threads wait for each other less than shared products do."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _hardware() -> tuple[torch.device, torch.dtype]:
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.device("cuda"), torch.bfloat16 if is_native else torch.float32
    if torch.backends.mps.is_available():
        return torch.device("mps"), torch.float32
    is_native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.device("cpu"), torch.bfloat16 if is_native else torch.float32
