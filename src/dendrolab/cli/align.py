"""`dendrolab align`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, echo

from dendrolab.cli.flags import Flags
from dendrolab.errors import InputError


@Flags()
def command(
    fasta: Annotated[Path, Argument(help="Protein or nucleotide sequences.")],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The table to write.")],
    first: Annotated[
        int | None, Option(min=1, metavar="N", help="Use only the first N sequences.")
    ] = None,
    aligner: Annotated[
        Literal["builtin", "blastp"], Option(help="Exact Smith-Waterman, or BLAST+.")
    ] = "builtin",
    ids: Annotated[
        Literal["full", "accession"], Option(help="Keep identifiers, or pick their accession.")
    ] = "full",
    kind: Annotated[
        Literal["protein", "dna"] | None, Option(help="[default: recognised from the letters]")
    ] = None,
    threads: int | None = None,
) -> None:
    """Align all pairs and write a table of query, subject and bit score."""
    import numpy as np

    from dendrolab.align.all_pairs import score_all
    from dendrolab.align.blastp import blastp_hits
    from dendrolab.core.limits import check_matrix_fits
    from dendrolab.io.fasta import read_fasta
    from dendrolab.io.hits import hit_lines
    from dendrolab.io.matrix import square_rows
    from dendrolab.runtime.terminal import progress
    from dendrolab.storage.outputs import OutputFile

    output = OutputFile(out, inputs=[fasta])
    sequences = read_fasta(fasta, alphabet=kind, ids=ids, first=first)
    if len(sequences) < 2:
        raise InputError(f"{fasta}: {sequences.ids[0]!r} is the only sequence; two are needed")
    check_matrix_fits(fasta, len(sequences), squares=0.5)
    for note in sequences.notes:
        echo(f"note: {note}", err=True)

    with output.open() as table, progress("Aligning") as advance:
        if aligner == "blastp":
            found = blastp_hits(sequences, threads=threads, progress=advance).by_query()
        else:
            scores = score_all(sequences, threads=threads, progress=advance)
            assert scores.self_scores is not None
            everyone = np.arange(len(scores))
            found = ((everyone, row) for row in square_rows(scores.values, scores.self_scores))
        table.writelines(hit_lines(sequences.ids, found))
    for note in output.notes:
        echo(f"note: {note}", err=True)
    echo(f"Wrote the hits among {len(sequences):,} sequences to {out}", err=True)
