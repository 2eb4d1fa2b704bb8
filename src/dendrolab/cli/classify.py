"""`dendrolab classify`. It starts no service, as that would take longer than most jobs."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from dendrolab.cli.options import Force, Seed, Threads
from dendrolab.runtime.imports import start_without_blas

Taxonomy = Annotated[
    Path | None, Option(metavar="FILE", help="The reference's lineages, as a QIIME table.")
]
Ranks = Annotated[
    str | None,
    Option(help="The rank of each name, for lineages that do not say: domain,phylum,class,..."),
]


def command(
    queries: Annotated[Path, Argument(help="FASTA or FASTQ, plain or gzipped.")],
    reference: Annotated[
        Path, Option(metavar="FILE", help="FASTA in SINTAX, UNITE, QIIME or RDP form.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The table to write.")],
    method: Annotated[str, Option(help="calibrated, sintax or lca.")] = "calibrated",
    cutoff: Annotated[
        float | None,
        Option(
            help="The least confidence for a name.  "
            "[default: calibrated 0.5 and 0.6 for species, sintax 0.6, lca 1]"
        ),
    ] = None,
    taxonomy: Taxonomy = None,
    ranks: Ranks = None,
    form: Annotated[str, Option("--format", help="tsv, or vsearch's tabbedout.")] = "tsv",
    aligner: Annotated[str, Option(help="For lca: builtin or blastn.")] = "builtin",
    identity_filter: Annotated[
        bool, Option("--identity-filter", help="For lca: apply CREST's least identity per rank.")
    ] = False,
    seed: Seed = None,
    threads: Threads = None,
    workspace: Annotated[Path, Option(metavar="DIR", help="Where the index is cached.")] = Path(),
    force: Force = None,
) -> None:
    """Name each query's taxon, as far down as the reference can tell."""
    start_without_blas()
    from dendrolab.storage.cache import Cache
    from dendrolab.storage.workspace import Workspace
    from dendrolab.taxonomy.files import classify_file
    from dendrolab.taxonomy.options import Options
    from dendrolab.taxonomy.readers.references import ReferenceSource

    options = Options(
        method=method,
        cutoff=cutoff,
        aligner=aligner,
        identity_filter=identity_filter,
        format=form,
        seed=seed or 0,
    )
    files = ReferenceSource(reference, taxonomy, ranks or "")
    cache = Cache(Workspace(workspace), force=bool(force))
    # The table may be going to standard output.
    say = partial(echo, err=True)
    tally = classify_file(queries, files, out, options, cache=cache, threads=threads, say=say)
    for note in tally.notes:
        say(f"note: {note}")
    say(tally)
