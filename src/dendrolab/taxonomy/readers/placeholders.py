"""The labels that references write where they know no taxon."""

import re
from collections.abc import Sequence
from functools import lru_cache

from dendrolab.taxonomy.reference import Lineage

_PLACEHOLDER = re.compile(
    r"(?:^|[\W_])(?:incertae[\W_]sedis|unidentified|unclassified|unassigned|uncultured|unknown"
    r"|metagenome|ambiguous[ _]taxa)(?:$|[\W_])"
    r"|(?:^|[ _])(?:spp?\.?|bacterium|archaeon)$",
    re.IGNORECASE,
)
# Names of taxa are capitalised. An epithet on its own is not, nor one with its variety.
_DESCRIPTION = re.compile(r"[a-z]{3,}[ _](?!(?:subsp|var|ssp|forma)[\W_])[A-Za-z]{3}|NA$")
# PR2 fills a rank with the name above and `_X`, and marks organelles as in `:plas`.
_FILLER, _ORGANELLE = re.compile("_X+$"), re.compile(":[a-z]+$")


def without_placeholders(labels: Sequence[str]) -> Lineage:
    """The labels, with nothing for each that is no taxon, such as `Fusarium_sp` or `human_gut`.

    `Tuber_sp_19` stays: it tells one undescribed species from the others. So does GTDB's
    `Bacillus_X`, which is not under a taxon called Bacillus.
    """
    stems = [_stem(label) for label in labels]
    return tuple(
        "" if vague or (filler and stem in (above for above, _, _ in stems[:at])) else label
        for at, (label, (stem, filler, vague)) in enumerate(zip(labels, stems, strict=True))
    )


@lru_cache(maxsize=2**16)
def _stem(label: str) -> tuple[str, bool, bool]:
    """The label without PR2's endings, whether it had `_X`, and whether it names nothing."""
    bare = _ORGANELLE.sub("", label)
    stem = _FILLER.sub("", bare)
    return stem, stem != bare, bool(_PLACEHOLDER.search(bare) or _DESCRIPTION.match(bare))
