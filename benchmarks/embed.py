"""The language model's vectors against those of `transformers`: their cosine, and the time.

The peer runs the whole model in float32 on batches of 16, in the file's order and sorted by length.
Neither time includes loading the model.
"""

from functools import partial

import numpy as np
import torch
from transformers import AutoTokenizer, EsmModel

from benchmarks.harness import comparison, seconds
from benchmarks.labelled import read
from dendrolab.embed.models import find_model
from dendrolab.embed.vectors import embed

SEQUENCES, BATCH = 128, 16


@torch.inference_mode()
def reference(tokenizer, network, layer, rows):
    means = []
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        tokens = tokenizer(batch, return_tensors="pt", padding=True)
        states = network(**tokens, output_hidden_states=True).hidden_states[layer]
        states = torch.nn.functional.layer_norm(states, states.shape[-1:])
        means += [one[1 : len(row) + 1].mean(dim=0) for one, row in zip(states, batch, strict=True)]
    return torch.stack(means).numpy()


def measure():
    model, proteins = find_model(), read("scop40").data.residues
    rows = list(proteins[:: len(proteins) // SEQUENCES][:SEQUENCES])
    peer = partial(
        reference,
        AutoTokenizer.from_pretrained(model.name, revision=model.version),
        EsmModel.from_pretrained(model.name, revision=model.version, add_pooling_layer=False),
        model.architecture.depth,
    )
    ours, theirs = embed(rows[:BATCH], model), peer(rows[:BATCH])
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    yield {"Lowest cosine": f"{((ours * theirs).sum(axis=1) / lengths).min():.5f}"}

    job, our_seconds = f"{sum(map(len, rows)):,} residues", seconds(lambda: embed(rows, model))
    for name, ordered in {"as given": rows, "by length": sorted(rows, key=len)}.items():
        yield comparison(job, f"transformers, {name}", seconds(partial(peer, ordered)), our_seconds)
