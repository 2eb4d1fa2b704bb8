"""Hits from the real megablast."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from dendrolab.align.programs import run_program
from dendrolab.taxonomy.hits import ReferenceHits, no_hits

MOST_HITS = 100
COLUMNS = "qseqid sseqid score length nident sstrand"


def megablast_hits(
    queries: Sequence[str], records: Sequence[str], *, threads: int
) -> ReferenceHits:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, sequences in (("queries", queries), ("records", records)):
            # BLAST rewrites identifiers, so it gets numbers.
            text = "".join(f">{n}\n{sequence or 'N'}\n" for n, sequence in enumerate(sequences))
            (folder / file).write_text(text)
        run_program("makeblastdb", "-in", "records", "-dbtype", "nucl", cwd=folder)
        search = f"-task megablast -query queries -db records -max_target_seqs {MOST_HITS}".split()
        table = run_program(
            "blastn", *search, "-num_threads", threads, "-outfmt", f"6 {COLUMNS}", cwd=folder
        )
    return hits_from_table(table, len(queries))


def hits_from_table(table: str, queries: int) -> ReferenceHits:
    """Each record counts once for a query, with its best alignment."""
    found: list[list[tuple[int, int, int, str]]] = [[] for _ in range(queries)]
    for line in table.splitlines():
        *numbers, strand = line.split("\t")
        query, record, score, length, identical = map(int, numbers)
        found[query].append((-score, length - identical, record, strand))
    hits = no_hits(queries, MOST_HITS)
    for query, alignments in enumerate(found):
        best: dict[int, tuple[int, int]] = {}
        for negated, differences, record, _ in sorted(alignments):
            best.setdefault(record, (-2 * negated, differences))
        if best:
            filled = query, slice(len(best))
            hits.records[filled] = list(best)
            hits.scores[filled], hits.differences[filled] = zip(*best.values(), strict=True)
            hits.strands[query] = 1 if min(alignments)[3] == "plus" else -1
    return hits
