"""What the scripts of `report.html` draw. Items are numbered by their row in the tree."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import version
from math import isnan, nan

import numpy as np

from dendrolab.core.arrays import Floats, Ints, Mask
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.features import Features
from dendrolab.core.results import Analysis, Method
from dendrolab.core.sequences import Sequences
from dendrolab.distance.nearest import nearest_neighbours
from dendrolab.report.colouring import unused_colours
from dendrolab.report.layout import Layout, lay_out
from dendrolab.report.palette import INK, MUTED, NEUTRAL, PALE, RULE, STRONG
from dendrolab.report.strips import Strip, spread
from dendrolab.report.svg import shorten_all
from dendrolab.sweep.report.heatmap import COLOUR_LIMIT, MOST_COLUMNS, heatmap_of
from dendrolab.sweep.report.levels import Level
from dendrolab.sweep.report.vocabulary import gene_in, species_in
from dendrolab.sweep.report.wording import method_title
from dendrolab.validate.embedding import principal_coordinates

MOST_IN_HEATMAP = 500
MOST_IN_MAP = 2000
MOST_RESIDUES = 20_000_000
_MOST_CELLS, _FEWEST_COLUMNS, _NEIGHBOURS, _NAME_LETTERS = 2_000_000, 10, 5, 36


def page_data(
    analysis: Analysis,
    levels: Sequence[Level],
    labels: Sequence[Strip],
    descriptions: Sequence[str],
) -> dict[str, object]:
    answer, distances, data = analysis.answer, analysis.dissimilarity, analysis.dataset.data
    tree, layout = answer.tree, lay_out(answer.tree)
    order = layout.order.tolist()
    ids = [tree.ids[item] for item in order]
    row_of = {name: row for row, name in enumerate(ids)}
    rows = np.array([row_of[name] for name in distances.ids])
    strips = [*(level.strip for level in levels), *labels]
    return {
        "name": analysis.dataset.name,
        "method": f"{method_title(answer.method)} (dendrolab {version('dendrolab')})",
        "colours": {"ink": INK, "muted": MUTED, "rule": RULE, "none": NEUTRAL, "pale": PALE},
        "spare": unused_colours(strips, len(STRONG)),
        "ids": ids,
        "short": _shortened(ids),
        "descriptions": _if_any([descriptions[item] for item in order]),
        **_sequences(data.take(order) if isinstance(data, Sequences) else None),
        **_merges(layout),
        "support": _rounded(answer.node_support, 2),
        "headline": answer.headline_level,
        "levels": [_level(level, layout) for level in levels],
        "labels": [_strip(strip, layout) for strip in labels],
        "headings": shorten_all([strip.name for strip in strips], 11),
        "nearest": _nearest(distances, rows, answer.unrelated[layout.order]),
        "distances": _heatmap(*_sample(distances, rows, MOST_IN_HEATMAP)),
        "map": _map(*_sample(distances, rows, MOST_IN_MAP)),
        "values": _values(data, answer.method, layout) if isinstance(data, Features) else None,
    }


def _merges(layout: Layout) -> dict[str, object]:
    count = len(layout.order)
    renumbered = np.append(layout.first[:count], np.arange(count, len(layout.first)))
    return {
        "children": renumbered[layout.children].ravel().tolist(),
        "heights": [float(f"{height:.6g}") for height in layout.height[count:].tolist()],
    }


def _if_any(texts: list[str]) -> list[str]:
    return texts if any(texts) else []


def _shortened(names: Sequence[str]) -> dict[int, str]:
    """The short forms of the names that are too long for a figure, by position."""
    pairs = enumerate(zip(names, shorten_all(names, _NAME_LETTERS), strict=True))
    return {place: short for place, (name, short) in pairs if short != name}


def _sequences(sequences: Sequences | None) -> dict[str, object]:
    headers, residues = (sequences.descriptions, sequences.residues) if sequences else ((), ())
    lengths = list(map(len, residues))
    fits = sum(lengths) <= MOST_RESIDUES
    return {
        "species": _if_any(list(map(species_in, headers))),
        "genes": _if_any(list(map(gene_in, headers))),
        "lengths": lengths,
        "headers": headers if fits else [],
        "residues": residues if fits else [],
    }


def _nearest(distances: Dissimilarity, rows: Ints, unrelated: Mask) -> list[list[float] | None]:
    """Each row's neighbours and their distances in turn; None where the tree must tell."""
    nearest: list[list[float] | None] = [[] if alone else None for alone in unrelated]
    if len(distances) < len(unrelated):
        return nearest
    found, away = nearest_neighbours(distances, _NEIGHBOURS)
    is_unrelated = unrelated.tolist()
    for row, others, values in zip(rows.tolist(), rows[found].tolist(), away.tolist(), strict=True):
        pairs = [] if is_unrelated[row] else zip(others, values, strict=True)
        nearest[row] = [x for other, value in pairs for x in (other, float(f"{value:.3g}"))]
    return nearest


def _values(features: Features, method: Method, layout: Layout) -> dict[str, object]:
    """Every row is kept, so a long table has room for fewer columns."""
    most = min(max(_MOST_CELLS // len(features), _FEWEST_COLUMNS), MOST_COLUMNS)
    shown = heatmap_of(features, method, most)
    shades = np.rint(127 * (1 + (shown.scores[layout.order] / COLOUR_LIMIT).clip(-1, 1)))
    return {
        "columns": shown.columns,
        "short": _shortened(shown.columns),
        "caption": shown.caption,
        **(_merges(shown.tree) if shown.tree else {"children": [], "heights": []}),
        "limit": COLOUR_LIMIT,
        "shades": b64encode(shades.astype(np.uint8).tobytes()).decode(),
    }


def _rounded(values: Floats, digits: int) -> list[float | None]:
    return [None if isnan(value) else round(value, digits) for value in values.tolist()]


def _strip(strip: Strip, layout: Layout) -> dict[str, object]:
    return {**vars(strip), "codes": strip.codes[layout.order].tolist()}


def _level(level: Level, layout: Layout) -> dict[str, object]:
    clusters = sorted(level.clusters, key=lambda cluster: cluster.number)
    measures = np.array(
        [[nan] * 3, *([one.support, one.identity, one.coverage] for one in clusters)]
    )
    return {
        **_strip(level.strip, layout),
        "classes": ["0", *level.strip.classes[1:]],
        "names": ["", *(cluster.name for cluster in clusters)],
        "firmness": _rounded(measures[:, 0], 2),
        "identity": _rounded(measures[:, 1], 0),
        "coverage": _rounded(measures[:, 2], 0),
        "support": _rounded(level.grouping.item_support[layout.order], 4),
    }


def _sample(distances: Dissimilarity, rows: Ints, most: int) -> tuple[Dissimilarity, Ints]:
    """At most `most` items, at even steps down the tree, and their rows."""
    chosen = np.argsort(rows)[spread(len(rows), most)]
    return distances.take(chosen.tolist()), rows[chosen]


def _heatmap(distances: Dissimilarity, rows: Ints) -> dict[str, object]:
    # A few far outliers would otherwise leave every other pair the same shade.
    least, largest = np.quantile(distances.values, [0, 0.99]).tolist()
    if least == largest:
        least, largest = 0.0, float(distances.values.max())
    shares = np.minimum((distances.values - least) / (largest - least or 1), 1)
    shades = np.zeros((len(rows), len(rows)), dtype=np.uint8)
    shades[np.triu_indices(len(rows), 1)] = np.rint(255 * shares)
    encoded = b64encode((shades + shades.T).tobytes()).decode()
    return {"items": rows.tolist(), "least": least, "largest": largest, "shades": encoded}


def _map(distances: Dissimilarity, rows: Ints) -> dict[str, object]:
    points = principal_coordinates(distances, 2)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    x, y = (0.5 + points / (np.ptp(points) or 1)).T
    return {"items": rows.tolist(), "x": _rounded(x, 3), "y": _rounded(y, 3)}
