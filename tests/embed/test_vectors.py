"""The real 8M model, against `transformers`."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from dendrolab.core.steps import Steps
from dendrolab.embed.distances import shuffles_of
from dendrolab.embed.models import find_model
from dendrolab.embed.vectors import WINDOW, embed, vectors_of
from dendrolab.errors import InputError
from dendrolab.io.fasta import read_fasta
from dendrolab.storage.fingerprint import content_digest
from dendrolab.sweep.settings import SweepSettings
from support import REPOSITORY

SMALL = "facebook/esm2_t6_8M_UR50D"
GLOBINS = read_fasta(REPOSITORY / "data/globins/globins630.fa").residues[::90]


@pytest.fixture(scope="module")
def model():
    return find_model(Path(SMALL))


@pytest.fixture
def folder(model, tmp_path):
    (tmp_path / "mine").mkdir()
    for name in ("config.json", "vocab.txt", "model.safetensors"):
        shutil.copyfile(model.weights().parent / name, tmp_path / "mine" / name)
    return tmp_path / "mine"


def cosines(first, second):
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return (first * second).sum(axis=1) / lengths


def test_vectors_are_those_of_transformers_whatever_shares_their_batch(model):
    import torch
    from transformers import AutoTokenizer, EsmModel

    rows = [*GLOBINS, "M", "MKXBZUOAC", GLOBINS[0][:40], ("".join(GLOBINS) * 2)[:WINDOW]]
    tokenizer = AutoTokenizer.from_pretrained(SMALL, revision=model.version)
    network = EsmModel.from_pretrained(SMALL, revision=model.version, add_pooling_layer=False)
    expected = []
    for row in rows:
        with torch.inference_mode():
            output = network(**tokenizer(row, return_tensors="pt"), output_hidden_states=True)
        states = output.hidden_states[4][0, 1:-1].numpy()
        states = (states - states.mean(axis=1)[:, None]) / states.std(axis=1)[:, None]
        expected.append(states.mean(axis=0))
    assert cosines(embed(rows, model), np.array(expected)).min() > 0.999


def test_a_long_protein_is_the_mean_of_its_windows(model):
    long = ("".join(GLOBINS) * 2)[:1100]
    whole, first, second = embed([long, long[:550], long[550:]], model)
    assert whole == pytest.approx((first + second) / 2, abs=1e-6)


def test_threads_do_not_change_a_vector_and_a_foreign_letter_is_x(model):
    assert np.array_equal(embed(GLOBINS, model, threads=1), embed(GLOBINS, model, threads=3))
    assert np.array_equal(embed(["MKJ*LV"], model), embed(["MKXXLV"], model))


class Keeping(Steps):
    def __init__(self):
        self.kept, self.embedded = {}, []

    def recall(self, name):
        return self.kept.get(name)

    def keep(self, name, value):
        self.kept[name] = value

    def spread(self, step, rows, *args, **kwargs):
        self.embedded += rows
        return super().spread(step, rows, *args, **kwargs)


def test_each_sequence_is_embedded_once(model):
    steps, how = Keeping(), {"threads": 1, "progress": lambda done, total: None}
    first = vectors_of([*GLOBINS[:3], GLOBINS[0]], model, steps, **how)
    second = vectors_of(GLOBINS[::-1], model, steps, **how)
    assert sorted(steps.embedded) == sorted(GLOBINS)
    assert np.array_equal(second[::-1][[0, 1, 2, 0]], first)


def test_shuffles_keep_the_letters_and_ignore_the_order_of_the_set():
    shuffles = shuffles_of(GLOBINS, 0)
    assert shuffles == shuffles_of(GLOBINS[::-1], 0) != shuffles_of(GLOBINS, 1)
    assert len(set(shuffles) - set(GLOBINS)) == len(shuffles)
    assert {tuple(sorted(row)) for row in shuffles} == {tuple(sorted(row)) for row in GLOBINS}


def test_a_folder_serves_as_well_and_its_change_is_noticed(model, folder):
    assert np.array_equal(embed(GLOBINS, find_model(folder)), embed(GLOBINS, model))
    settings = SweepSettings(inputs="a.faa", embed=True, model=folder)
    before = content_digest(settings), find_model(folder).version
    (folder / "model.safetensors").write_bytes(model.weights().read_bytes()[:5000])
    assert content_digest(settings) != before[0] and find_model(folder).version != before[1]
    with pytest.raises(InputError, match="damaged or partial"):
        embed(GLOBINS, find_model(folder))


def test_an_experiment_file_names_a_folder_beside_it_or_a_model_on_the_hub(folder):
    def read(model):
        return SweepSettings(inputs="a.faa", embed=True, model=model).read_from(folder.parent)

    assert read("mine").model == folder and folder in read("mine").input_paths()
    assert read(SMALL).model == Path(SMALL) and len(read(SMALL).input_paths()) == 1


def test_what_is_no_model_is_refused_with_the_cause(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "bert"}))
    with pytest.raises(InputError, match="not an ESM-2 model: see model_type"):
        find_model(folder)
    (folder / "config.json").write_text("{")
    with pytest.raises(InputError, match="cannot be read"):
        find_model(folder)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"lacks model\.safetensors"):
        find_model(folder)
    with pytest.raises(InputError, match="no folder, nor a name"):
        find_model(folder / "absent")


def test_offline_a_model_that_was_downloaded_works_and_another_is_named(
    model, monkeypatch, tmp_path
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert find_model(Path(SMALL)) == model
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=r"esm2_t12_35M_UR50D .* did not supply its config\.json"):
        find_model()


def test_without_the_extra_it_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "safetensors", None)
    with pytest.raises(InputError, match=r"dendrolab\[esm\]"):
        find_model()
