"""One lineage, as the reference databases write it.

SINTAX, UTAX  ID;tax=d:Fungi,p:Ascomycota,g:Tuber;
UNITE         Tuber_borchii|ID|SH1.10FU|refs|k__Fungi;p__Ascomycota;g__Tuber
EUKARYOME     ID;k__Fungi;p__Ascomycota;g__Tuber
QIIME         k__Fungi; p__Ascomycota; g__
RDP, mothur   ID<tab>Root;Bacteria;Firmicutes;Bacilli;Bacillales;Bacillaceae;Bacillus
DADA2         Bacteria;Firmicutes;Bacilli;
SILVA         ID.1.1500 Bacteria;Cyanobacteria;Cyanobacteriia;Chloroplast;Zea mays
PR2           ID|18S_rRNA|nucleus|strain|Eukaryota|TSAR|Alveolata|Ciliophora
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from dendrolab.io.text import excerpt

RANK_LABELS = {
    "domain": "d",
    "supergroup": "sgr",
    "kingdom": "k",
    "division": "dv",
    "subdivision": "dvs",
    "phylum": "p",
    "class": "c",
    "order": "o",
    "family": "f",
    "genus": "g",
    "species": "s",
    "species_hypothesis": "sh",
    "strain": "t",
}
RANKS = tuple(RANK_LABELS)

_RANK_OF_LABEL = {label: rank for rank, short in RANK_LABELS.items() for label in (rank, short)}
_RANK_OF_LABEL["sk"] = "domain"
# PR2 has more ranks than UTAX has letters, and begins with k: and d:.
_PR2_LETTERS = {"k": "domain", "d": "supergroup", "p": "division"}
_MINOR_RANK = re.compile("rootrank|(sub|super|infra)[a-z]+|tribe|s[pcof]|[kpcof]s|[pc]i")

_SINTAX = re.compile(r"(?:^|;)\s*tax=")
_LABELS_AFTER_ID = re.compile(r"^[^\s|;]+(?<!_);(?=[dk]__)|\|(?=[dk]__)")
_PR2_LONG = re.compile(r"\|(?=(?:Eukaryota|Bacteria|Archaea)(?::\w+)?(?:\|[^|;]*){7,8}$)")
_SILVA_ID = re.compile(r"\w+\.[0-9]+\.[0-9]+")
_ANNOTATIONS = re.compile(r";\s*\w+=.*|[;,\s]+$")
_QIIME_LABEL = re.compile(r"([A-Za-z]+)__(.*)")
_ANY_LABEL = re.compile(r"(?:^|;)\s*[A-Za-z]+__")
# SILVA's level before a name, and mothur's bootstrap value after it.
_AROUND_NAME = re.compile(r"^D_[0-9]+__|\([0-9]{1,3}(?:\.[0-9]+)?\)$")
# GTDB and NCBI end a header with these: [location=1..1500] [ssu_len=1500]
_BRACKETED_KEYS = re.compile(r"\s+\[\w+=.*")


class Written(NamedTuple):
    """A lineage's text. Two forms mean something by it that the text does not show."""

    text: str
    form: Literal["", "dada2", "silva"] = ""

    @property
    def has_labels(self) -> bool:
        return self.text.startswith("tax=") or bool(_ANY_LABEL.search(self.text))

    @property
    def is_rooted(self) -> bool:
        return self.text.lower().startswith(("root;", "root("))

    def fields(self) -> list[str]:
        parts = _BRACKETED_KEYS.sub("", self.text).rstrip("; ").split(";")
        return [_field(part) for part in parts[self.is_rooted :]]


def lineage_in_header(header: str) -> Written:
    """The lineage part of a FASTA header, which may be empty. SINTAX's keeps its `tax=`."""
    if found := _SINTAX.search(header):
        return Written(header[found.end() - len("tax=") :])
    if not _QIIME_LABEL.match(header) and (found := _LABELS_AFTER_ID.search(header)):
        return Written(header[found.end() :])
    if found := _PR2_LONG.search(header):
        return Written(header[found.end() :].replace("|", ";"))
    name, _, rest = header.partition("\t" if "\t" in header else " ")
    if ";" in name and "\t" not in header:
        return Written(header, "dada2")
    if ";" not in rest:
        return Written("")
    # SILVA's own headers end with the organism; those made from them end with a semicolon.
    from_silva = _SILVA_ID.fullmatch(name) and "\t" not in header and not rest.endswith(";")
    return Written(rest, "silva" if from_silva else "")


def labelled_names(lineage: Written) -> dict[str, str]:
    """The name at each main rank of a lineage that has labels.

    Raises `ValueError` with the cause. Nothing is skipped or cut short to make a lineage fit.
    """
    if not lineage.text.startswith("tax="):
        fields = (field for field in lineage.fields() if field not in ("", "__"))
        return _by_rank([_qiime_field(field) for field in fields])
    body = _ANNOTATIONS.sub("", lineage.text.removeprefix("tax=")).rstrip(";")
    if ";" in body:
        raise ValueError("a ';' breaks its lineage, whose ranks need ',' between them")
    pairs = [_sintax_field(field) for field in body.split(",")]
    if [label for label, _ in pairs[:2]] == ["k", "d"]:
        pairs = [(_PR2_LETTERS.get(label, label), name) for label, name in pairs]
    return _by_rank(pairs)


@lru_cache(maxsize=2**16)
def _field(text: str) -> str:
    return _AROUND_NAME.sub("", text.strip()).strip('"')


@lru_cache(maxsize=2**16)
def _sintax_field(field: str) -> tuple[str, str]:
    label, colon, name = field.partition(":")
    if not colon or re.search(r"(?:^|\s)[a-z]:", name):
        raise ValueError(f"{excerpt(field)} is not one rank and name, such as 'g:Tuber'")
    return label.strip().lower(), name.strip().strip('"')


def _qiime_field(field: str) -> tuple[str, str]:
    found = _QIIME_LABEL.fullmatch(field)
    if not found or re.search(r"[\s,][a-z]__", found[2]):
        raise ValueError(f"{excerpt(field)} is not one rank and name, such as 'g__Tuber'")
    return found[1].lower(), found[2].strip()


def _by_rank(fields: list[tuple[str, str]]) -> dict[str, str]:
    names: dict[str, str] = {}
    depth = -1
    for label, name in fields:
        rank = _RANK_OF_LABEL.get(label)
        if rank is None:
            if _MINOR_RANK.fullmatch(label):
                continue
            labels = ", ".join(RANK_LABELS.values())
            raise ValueError(f"{excerpt(label)} is not a rank; the ranks are {labels}")
        if RANKS.index(rank) <= depth:
            raise ValueError(f"the rank {rank} is repeated or out of order")
        names[rank], depth = name, RANKS.index(rank)
    return names
