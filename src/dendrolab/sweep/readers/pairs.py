"""Lists of pairs as a sweep takes them: scores, or distances made of identities or distances."""

from dataclasses import replace

import numpy as np

from dendrolab.core.dataset import Kind
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.hits import Hits, Measure, Way
from dendrolab.core.limits import check_matrix_fits
from dendrolab.core.scores import Scores
from dendrolab.errors import InputError
from dendrolab.io import matrix
from dendrolab.io.fasta import IdStyle
from dendrolab.io.hits import check_scores, read_pairs
from dendrolab.io.tables import Table
from dendrolab.io.text import FilePath


def read_pair_list(
    table: Table, *, kind: Kind | None, ids: IdStyle, way: Way
) -> Scores | Dissimilarity:
    """What the file says of its values outranks `kind`, which settles only what it leaves open."""
    path = table.path
    pairs = read_pairs(table, ids=ids)
    measure = pairs.measure or _shown_by_values(pairs, kind)
    is_one_sided = pairs.subjects.min() > pairs.queries.max()
    if measure in ("identity", "distance"):
        sides = [np.count_nonzero(np.bincount(side)) for side in (pairs.queries, pairs.subjects)]
        # One triangle of all pairs lacks only an item of each group on either side.
        if (is_one_sided and len(pairs.ids) > 2) or 3 * min(sides) < len(pairs.ids):
            raise InputError(
                f"{path}: {sides[0]:,} items were compared with {sides[1]:,}, so most pairs of "
                f"the {len(pairs.ids):,} are unknown; compare all against all"
            )
        return _distances(path, replace(pairs, measure=measure), way)
    if kind == "distances":
        raise InputError(f"{path}: these are scores, not distances; leave out --kind")
    check_scores(path, pairs)
    if is_one_sided and not kind:
        raise InputError(
            f"{path}: no subject is also a query, so this is not an all-against-all search; "
            "search all against all, or put measurements in a row per item"
        )
    scores = pairs.scores(way)
    if not (kind or measure) and matrix.may_be_distances(scores, listed=pairs.values):
        raise InputError(
            f"{path}: these pairs' values may be distances; give --kind distances if larger means "
            "further apart, or --kind hits if it means more alike"
        )
    return scores


def _shown_by_values(pairs: Hits, kind: Kind | None) -> Measure | None:
    """Only a distance is 0 between each item and itself, and only a percentage is 100."""
    own = pairs.values[pairs.queries == pairs.subjects]
    is_hollow = own.size and not own.any() and pairs.values.any()
    if kind == "distances" or (is_hollow and not pairs.resembles_evalues):
        return "distance"
    # FastANI finds a genome slightly unlike itself.
    is_percent = own.min() > 99.9 if own.size else matrix.resembles_ani(pairs.values)
    return "identity" if not kind and is_percent and pairs.values.max() <= 100 else None


def _distances(path: FilePath, pairs: Hits, way: Way) -> Dissimilarity:
    items = len(pairs.ids)
    check_matrix_fits(path, items, squares=3)
    square = np.full((items, items), np.nan)
    is_identity = pairs.measure == "identity"
    (np.fmax if is_identity else np.fmin).at(square, (pairs.queries, pairs.subjects), pairs.values)
    distances = matrix.from_listed(path, pairs.ids, square, identities=is_identity, way=way)
    return replace(distances, notes=(*pairs.notes, *distances.notes))
