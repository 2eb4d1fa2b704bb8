"""MLflow allows few characters in a key, and keys can hold the user's column names."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection

_LONGEST = 250
_REFUSED = re.compile(r"[^\w. -]")


def mlflow_keys(names: Collection[str]) -> dict[str, str]:
    """A key for each name. Refused characters become `_`, or words where that makes two alike."""
    keys = {name: _REFUSED.sub("_", name)[:_LONGEST] for name in names}
    longer: Callable[[str], str]
    for longer in (_spelt_out, _with_digest):
        uses = Counter(keys.values())
        keys = {name: longer(name) if uses[key] > 1 else key for name, key in keys.items()}
    return keys


def _spelt_out(name: str) -> str:
    def word(character: re.Match[str]) -> str:
        return "_" + unicodedata.name(character[0], "").lower().replace(" ", "_")

    return _REFUSED.sub(word, name)[:_LONGEST]


def _with_digest(name: str) -> str:
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{_spelt_out(name)[: _LONGEST - len(digest) - 1]}-{digest}"
