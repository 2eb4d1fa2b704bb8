"""The long steps of the sparse path, cut into shares for the workers."""

from itertools import chain

from dendrolab.align.search.links import Links, Search, align_pairs
from dendrolab.align.search.seeds import scan_seeds
from dendrolab.core.results import Answer
from dendrolab.core.sequences import Sequences
from dendrolab.core.steps import Steps, gather
from dendrolab.grouping.by_parts import group_batches, join_batches
from dendrolab.grouping.contest import Contest
from dendrolab.grouping.extension import extend_answer
from dendrolab.grouping.parts import Parts
from dendrolab.sweep.settings import SweepSettings


def find_links(name: str, sequences: Sequences, settings: SweepSettings, steps: Steps) -> Links:
    """Search for the pairs that this data set's last search lacks."""
    key, threads = f"links of {name}", settings.threads
    search = Search(sequences, steps.recall(key))
    with steps.progress(f"{name}: looking for relatives") as advance:
        scans = [
            steps.spread(scan_seeds, scan, threads=threads, progress=advance)
            for scan in search.scans(steps.shares)
        ]
        jobs = search.candidates(gather(scans, advance), steps.shares)
    with steps.progress(f"{name}: aligning") as advance:
        scores = [steps.spread(align_pairs, job, threads=threads, progress=advance) for job in jobs]
        links = search.assemble(jobs, gather(scores, advance))
    if scans:
        steps.keep(key, links)
    return links


def group_parts(
    name: str, parts: Parts, contest: Contest, settings: SweepSettings, steps: Steps
) -> Answer:
    batches = parts.batches()
    count = min(steps.shares, len(batches))
    with steps.progress(f"{name}: finding groups and their support") as advance:
        pending = [
            steps.spread(
                group_batches,
                batches[first::count],
                contest,
                seed=settings.seed,
                threads=settings.threads,
                progress=advance,
            )
            for first in range(count)
        ]
        grouped = list(chain(*gather(pending, advance)))
        # A cluster's size is known only once the other items are placed.
        min_size = 1 if parts.cover else settings.min_size
        answer = steps.run(join_batches, parts.sequences.ids, grouped, contest, min_size=min_size)
    if parts.cover:
        return steps.run(extend_answer, answer, parts.cover, min_size=settings.min_size)
    return answer
