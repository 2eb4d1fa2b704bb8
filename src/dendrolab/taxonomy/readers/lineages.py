"""One lineage, as the reference databases write it.

SINTAX       ID;tax=d:Fungi,p:Ascomycota,g:Tuber;
UNITE        Tuber_borchii|ID|SH1.10FU|refs|k__Fungi;p__Ascomycota;g__Tuber
QIIME        k__Fungi; p__Ascomycota; g__
RDP, mothur  ID<tab>Root;Bacteria;Firmicutes;Bacilli;Bacillales;Bacillaceae;Bacillus
"""

import re
from functools import lru_cache

from dendrolab.io.text import excerpt

RANK_LETTERS = {
    "domain": "d",
    "kingdom": "k",
    "phylum": "p",
    "class": "c",
    "order": "o",
    "family": "f",
    "genus": "g",
    "species": "s",
    "strain": "t",
}
RANKS = tuple(RANK_LETTERS)

_RANK_OF_LABEL = {label: rank for rank, letter in RANK_LETTERS.items() for label in (rank, letter)}
_RANK_OF_LABEL["sk"] = "domain"
_MINOR_RANK = re.compile("rootrank|(sub|super|infra)[a-z]+|tribe")
_TO_GENUS = ("domain", "phylum", "class", "order", "family", "genus")
_USUAL_RANKS = {6: _TO_GENUS, 7: (*_TO_GENUS, "species")}
_WARCUP_RANKS = ("domain", "phylum", "subphylum", "class", "subclass", *_TO_GENUS[3:], "species")

_SINTAX = re.compile(r"(?:^|;)\s*tax=")
_UNITE = re.compile(r"\|(?=[dk]__)")
_ANNOTATIONS = re.compile(r";\s*\w+=.*|[;,\s]+$")
_QIIME_LABEL = re.compile(r"([A-Za-z]+)__(.*)")
_ANY_LABEL = re.compile(r"(?:^|;)\s*[A-Za-z]+__")
# SILVA's level before a name, and mothur's bootstrap value after it.
_AROUND_NAME = re.compile(r"^D_[0-9]+__|\([0-9]{1,3}(?:\.[0-9]+)?\)$")
# GTDB and NCBI end a header with these: [location=1..1500] [ssu_len=1500]
_BRACKETED_KEYS = re.compile(r"\s+\[\w+=.*")


def lineage_in_header(header: str) -> str:
    """The lineage part of a FASTA header, or nothing. SINTAX's keeps its `tax=`."""
    if found := _SINTAX.search(header):
        return header[found.end() - len("tax=") :]
    if found := _UNITE.search(header):
        return header[found.end() :]
    name, _, rest = header.partition("\t" if "\t" in header else " ")
    # DADA2's headers are a lineage alone.
    text = header if ";" in name and "\t" not in header else rest
    return text if ";" in text else ""


def parse_lineage(text: str, ranks: tuple[str, ...] = ()) -> dict[str, str]:
    """The name at each main rank. `ranks` says what each name is where the text does not.

    Raises `ValueError` with the cause. Nothing is skipped or cut short to make a lineage fit.
    """
    if text.startswith("tax="):
        body = _ANNOTATIONS.sub("", text.removeprefix("tax=")).rstrip(";")
        if ";" in body:
            raise ValueError("a ';' breaks its lineage, whose ranks need ',' between them")
        return _by_rank([_sintax_field(field) for field in body.split(",")])
    written = _BRACKETED_KEYS.sub("", text).rstrip("; ").split(";")
    fields = [_AROUND_NAME.sub("", field.strip()).strip('"') for field in written]
    rooted = fields[0].lower() == "root"
    fields = fields[rooted:]
    if has_rank_labels(text):
        return _by_rank([_qiime_field(field) for field in fields if field not in ("", "__")])
    usual = _WARCUP_RANKS if rooted and len(fields) == 9 else _USUAL_RANKS.get(len(fields), ())
    if len(fields) > len(ranks or usual):
        raise ValueError(
            f"the ranks of its {len(fields)} names cannot be told; list them with --ranks, "
            "such as --ranks domain,phylum,class,order,family,genus"
        )
    return {rank: name for rank, name in zip(ranks or usual, fields, strict=False) if rank in RANKS}


def has_rank_labels(text: str) -> bool:
    return text.startswith("tax=") or bool(_ANY_LABEL.search(text))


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
            letters = ", ".join(RANK_LETTERS.values())
            raise ValueError(f"{excerpt(label)} is not a rank; the ranks are {letters}")
        if RANKS.index(rank) <= depth:
            raise ValueError(f"the rank {rank} is repeated or out of order")
        names[rank], depth = name, RANKS.index(rank)
    return names
