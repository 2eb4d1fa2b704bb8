"""`dendrolab matrix`"""

from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, echo

from dendrolab.errors import InputError


def command(
    tsv: Annotated[
        Path,
        Option("--tsv", "-t", metavar="FILE", help="Three columns, or BLAST's tabular output."),
    ],
    base: Annotated[
        str, Option("--outB", "-o", metavar="BASE", help="The start of the three files' names.")
    ],
    way: Annotated[
        Literal["max", "upp", "mean"],
        Option(
            "--way",
            "-w",
            help="Of a pair's two directions: the larger, the earlier item as query, or the mean.",
        ),
    ] = "max",
) -> None:
    """Turn a hit table into score, normalised and distance matrices.

    Writes BASE_score_matrix.tsv, BASE_norm_matrix.tsv (score / the largest score between two
    items) and BASE_dist_matrix.tsv (1 - that). A pair with no hit is at distance 1.
    """
    import numpy as np

    from dendrolab.distance.scores import score_dissimilarity
    from dendrolab.io.hits import read_hits
    from dendrolab.io.matrix import matrix_lines, square_rows
    from dendrolab.storage.outputs import OutputFile

    outputs = [
        OutputFile(Path(f"{base}_{kind}_matrix.tsv"), inputs=[tsv])
        for kind in ("score", "norm", "dist")
    ]
    scores = read_hits(tsv).scores(way)
    if not scores.values.any():
        raise InputError(f"{tsv}: there is no hit between two different items")
    distances, zeros = score_dissimilarity(scores, "study").values, np.zeros(len(scores))
    own = zeros if scores.self_scores is None else scores.self_scores
    matrices = (
        square_rows(scores.values, own),
        (1 - row for row in square_rows(distances, zeros)),
        square_rows(distances, zeros),
    )
    # No file appears until all three are written.
    with ExitStack() as files:
        for output, rows in zip(outputs, matrices, strict=True):
            handle = files.enter_context(output.open())
            handle.writelines(matrix_lines(scores.ids, rows))
            handle.flush()
    for note in chain(scores.notes, *(output.notes for output in outputs)):
        echo(f"note: {note}", err=True)
    echo(f"Wrote {', '.join(str(output.path) for output in outputs)}")
