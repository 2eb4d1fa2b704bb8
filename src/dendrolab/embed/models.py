"""Find an ESM-2 model's files, in a folder or on Hugging Face, and read its shape."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from dendrolab.core.arrays import Ints
from dendrolab.errors import InputError, name_some
from dendrolab.io.text import sha256_of
from dendrolab.network.environment import prepare_environment

DEFAULT_MODEL = "facebook/esm2_t12_35M_UR50D"
_PINNED = {
    DEFAULT_MODEL: "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    "facebook/esm2_t6_8M_UR50D": "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
}
_CONFIG, _VOCABULARY, _WEIGHTS = "config.json", "vocab.txt", "model.safetensors"
_EXTRA = ("torch", "safetensors", "huggingface_hub")


class Architecture(BaseModel, frozen=True):
    """What is needed of `config.json`, and the tokens of `vocab.txt`."""

    model_type: Literal["esm"]
    position_embedding_type: Literal["rotary"]
    emb_layer_norm_before: Literal[False] | None = None
    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float
    token_dropout: bool
    tokens: tuple[str, ...]

    @property
    def depth(self) -> int:
        """The layers to run. The last third predicts residues, and tells kinship less well."""
        return round(2 / 3 * self.num_hidden_layers)

    def tokenise(self, batch: Sequence[str]) -> Ints:
        """A padded row for each sequence. A letter that the model lacks is read as X."""
        code = {token: number for number, token in enumerate(self.tokens)}
        rows = np.full((len(batch), max(map(len, batch)) + 2), code["<pad>"], dtype=np.int64)
        for row, residues in zip(rows, batch, strict=True):
            letters = (code.get(letter, code["X"]) for letter in residues)
            row[: len(residues) + 2] = [code["<cls>"], *letters, code["<eos>"]]
        return rows


@dataclass(frozen=True)
class Model:
    """`version` is a commit on Hugging Face, or the checksum of a folder's weights."""

    name: str
    version: str
    architecture: Architecture
    is_folder: bool

    def weights(self) -> Path:
        """A worker on another machine downloads its own copy."""
        if self.is_folder:
            return Path(self.name, _WEIGHTS)
        return _download(self.name, self.version, _WEIGHTS)


def find_model(wanted: Path | None = None) -> Model:
    """`wanted` is a folder, or a name on Hugging Face with an optional @revision."""
    if not all(map(find_spec, _EXTRA)):
        raise InputError("--embed needs an extra: pip install 'dendrolab[esm]'")
    if wanted and wanted.is_dir():
        files = (_CONFIG, _VOCABULARY, _WEIGHTS)
        if missing := [name for name in files if not (wanted / name).is_file()]:
            raise InputError(f"the model's folder {wanted} lacks {name_some(missing)}")
        architecture = _read_architecture(str(wanted), wanted)
        return Model(str(wanted.absolute()), sha256_of(wanted / _WEIGHTS), architecture, True)
    name, _, revision = (wanted.as_posix() if wanted else DEFAULT_MODEL).partition("@")
    # The client files each download in a folder that is named after its commit.
    folder = _download(name, revision or _PINNED.get(name), _CONFIG).parent
    _download(name, folder.name, _VOCABULARY)
    return Model(name, folder.name, _read_architecture(name, folder), False)


def _download(name: str, revision: str | None, file: str) -> Path:
    prepare_environment()
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.HFValidationError:
        raise InputError(f"the model {name} is no folder, nor a name on Hugging Face") from None
    except (OSError, errors.EntryNotFoundError) as error:
        raise InputError(
            f"the model {name} is no folder here, and Hugging Face did not supply its {file}: "
            f"{str(error).strip().splitlines()[0]}"
        ) from None


def _read_architecture(name: str, folder: Path) -> Architecture:
    try:
        config = json.loads((folder / _CONFIG).read_bytes())
        return Architecture(**config, tokens=tuple((folder / _VOCABULARY).read_text().split()))
    except ValidationError as error:
        fields = name_some(str(problem["loc"][0]) for problem in error.errors())
        raise InputError(f"{name} is not an ESM-2 model: see {fields} in its {_CONFIG}") from None
    except (ValueError, TypeError) as error:
        raise InputError(f"the {_CONFIG} of {name} cannot be read: {error}") from None
