"""The columns of a table whose headings show that their numbers are not measurements."""

import re
from collections.abc import Sequence

TOTAL = re.compile(r"(?:grand )?totals?|sum", re.IGNORECASE)

# These match a heading's letters and digits alone, in lower case.
_PART = "(?:gene|transcript|tx|cds|exon|exonic|feature|probe|peak|chrom|chr)"
_NUMERIC_ID = re.compile(r"entrez(?:gene)?(?:id)?|(?:ncbi)?(?:gene|tax|taxon|taxonomy|hgnc)id")
_OF_A_LOCUS = re.compile(
    r"(?:chr|chrom|chromosome|chromosomescaffold)(?:name)?|seqnames?"
    rf"|{_PART}(?:start|end|stop|strand|length|len)(?:pos|position|bp|kb)?"
    r"|(?:start|end|stop)(?:pos|position|bp)|eff(?:ective)?length"
)
# Ordinary words, which describe a locus only in the company of others that do.
_PERHAPS_OF_A_LOCUS = re.compile(
    r"start|end|stop|strand|length|width|pos|position|bp|mapinfo|tss"
    r"|(?:percentage)?(?:gene)?gc(?:content|percent)?"
)
_GENE_ID = re.compile(r"(?:ensembl)?(?:gene|transcript)(?:id|name|symbol)?")


def annotation_columns(header: Sequence[str]) -> set[int]:
    """Identifiers, places on a genome and a last column of totals. The header starts with ids."""
    names = [re.sub(r"[\W_]", "", heading.lower()) for heading in header]
    patterns = [_NUMERIC_ID, _OF_A_LOCUS]
    is_genomic = any(map(_OF_A_LOCUS.fullmatch, names)) or any(map(_GENE_ID.fullmatch, names))
    if is_genomic or {"start", "end", "strand"}.issubset(names):
        patterns.append(_PERHAPS_OF_A_LOCUS)
    found = {at for at, name in enumerate(names) if any(p.fullmatch(name) for p in patterns)}
    if len(header) > 2 and TOTAL.fullmatch(header[-1]):
        found.add(len(header) - 1)
    return found
