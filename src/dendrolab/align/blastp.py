"""An all-against-all search with BLAST+, as an alternative to the built-in aligner."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dendrolab.align.programs import run_program
from dendrolab.align.scoring import PROTEIN
from dendrolab.core.arrays import Floats
from dendrolab.core.hits import Hits, Way
from dendrolab.core.scores import Scores
from dendrolab.core.sequences import Sequences
from dendrolab.errors import InputError
from dendrolab.parallel import Progress, parallel_map

FLAGS = ("-max_hsps", 1, "-use_sw_tback")
QUERIES_PER_CALL = 25


def blastp_hits(
    sequences: Sequences, *, threads: int | None = None, progress: Progress | None = None
) -> Hits:
    """The bit score of each pair's best HSP, in the order that blastp reports them.

    There is no cap on hits; pairs past blastp's default E-value of 10 have no row.
    """
    if sequences.alphabet != "protein":
        raise InputError("blastp aligns proteins, not nucleotides; use the builtin aligner")
    lengths = PROTEIN.encode(sequences.residues, sequences.ids).lengths
    # BLAST+ rewrites or rejects some identifiers, so it sees only numbers.
    records = [f">{item}\n{text}\n" for item, text in enumerate(sequences.residues) if text]
    with TemporaryDirectory(prefix="dendrolab-blastp-") as name:
        folder = Path(name)
        (folder / "all").write_text("".join(records))
        run_program("makeblastdb", "-in", "all", "-dbtype", "prot", cwd=folder)

        def search(first: int) -> Floats:
            (folder / f"query{first}").write_text(
                "".join(records[first : first + QUERIES_PER_CALL])
            )
            table = run_program(
                "blastp",
                *("-query", f"query{first}", "-db", "all", *FLAGS),
                *("-max_target_seqs", max(len(records), 500)),
                *("-outfmt", "6 qseqid sseqid bitscore"),
                cwd=folder,
            )
            return np.array(table.split(), dtype=np.float64).reshape(-1, 3)

        firsts = range(0, len(records), QUERIES_PER_CALL)
        rows = np.concatenate(parallel_map(search, firsts, threads=threads, progress=progress))
    queries, subjects = rows[:, 0].astype(np.int32), rows[:, 1].astype(np.int32)
    return Hits(sequences.ids, queries, subjects, rows[:, 2].copy(), lengths)


def blastp_scores(
    sequences: Sequences, way: Way, *, threads: int | None = None, progress: Progress | None = None
) -> Scores:
    return blastp_hits(sequences, threads=threads, progress=progress).scores(way)
