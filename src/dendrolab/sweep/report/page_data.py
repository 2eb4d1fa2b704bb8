"""What the scripts of `report.html` draw. Items are numbered by their row in the tree."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.results import Analysis
from dendrolab.report.layout import Layout, lay_out
from dendrolab.report.palette import INK, MUTED, RULE
from dendrolab.report.strips import Strip, cluster_strip, spread
from dendrolab.sweep.report.levels import Level
from dendrolab.validate.embedding import principal_coordinates

MOST_IN_HEATMAP = 500
MOST_IN_MAP = 2000


def page_data(
    analysis: Analysis,
    levels: Iterable[Level],
    labels: Iterable[Strip],
    descriptions: Sequence[str],
) -> dict[str, object]:
    tree, distances = analysis.answer.tree, analysis.dissimilarity
    layout = lay_out(tree)
    ids = [tree.ids[item] for item in layout.order.tolist()]
    row_of = {name: row for row, name in enumerate(ids)}
    rows = np.array([row_of[name] for name in distances.ids])
    renumbered = np.append(layout.first[: len(tree)], np.arange(len(tree), len(layout.first)))
    return {
        "colours": {"ink": INK, "muted": MUTED, "rule": RULE},
        "ids": ids,
        "descriptions": [descriptions[item] for item in layout.order] if any(descriptions) else [],
        "children": renumbered[layout.children].ravel().tolist(),
        "heights": [float(f"{height:.5g}") for height in tree.heights.tolist()],
        "support": _rounded(analysis.answer.node_support, 2),
        "headline": analysis.answer.headline_level,
        "levels": [_level(level, layout) for level in levels],
        "labels": [_strip(strip, layout) for strip in labels],
        "distances": _heatmap(*_sample(distances, rows, MOST_IN_HEATMAP)),
        "map": _map(*_sample(distances, rows, MOST_IN_MAP)),
    }


def _rounded(values: Floats, digits: int) -> list[float | None]:
    return [None if isnan(value) else round(value, digits) for value in values.tolist()]


def _strip(strip: Strip, layout: Layout) -> dict[str, object]:
    return {**vars(strip), "codes": strip.codes[layout.order].tolist()}


def _level(level: Level, layout: Layout) -> dict[str, object]:
    strip = cluster_strip(level.partition, level.name)
    nodes = layout.node_clusters(strip.codes)
    nodes[: len(layout.order)] = strip.codes[layout.order]
    clusters = sorted(level.clusters, key=lambda cluster: cluster.number)
    captions = [f"{cluster.caption} ({cluster.size:,})" for cluster in clusters]
    return {
        **_strip(strip, layout),
        "nodes": nodes.tolist(),
        "captions": ["In no group", *captions],
        "support": _rounded(level.grouping.item_support[layout.order], 2),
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
