"""The silhouette plot."""

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.core.partition import UNASSIGNED, Partition
from dendrolab.report.palette import INK, MUTED, cluster_colour
from dendrolab.report.strips import runs, spread
from dendrolab.report.svg import MARGIN, Drawing, Scale

_WIDTH, _HEIGHT, _NAMES = 760, 480, 250


def silhouette_plot(partition: Partition, silhouettes: Floats, *, title: str) -> bytes:
    """An SVG with a bar for each item in a cluster, or for as many as there are rows of pixels."""
    shown = (partition.clusters != UNASSIGNED) & np.isfinite(silhouettes)
    if partition.k < 2 or not shown.any():
        return Drawing(title, "Silhouettes need two clusters or more.").finish(_WIDTH, 64)
    clusters, values = partition.clusters[shown], silhouettes[shown]
    mean = float(values.mean())
    drawing = Drawing(
        title,
        f"{len(values):,} items in {partition.k:,} clusters; mean {mean:.2f} (dashed). "
        "Near 1, an item fits well; below 0, another cluster is closer.",
    )
    across = Scale(min(float(values.min()), 0.0), 1.0, MARGIN + 10, _WIDTH - _NAMES)
    rows = np.lexsort((-values, clusters))[spread(len(values), _HEIGHT)]
    down = Scale(0, len(rows), drawing.top, drawing.top + min(_HEIGHT, 20 * len(rows)))
    ends = across(values[rows]).tolist()
    for number, start, end in runs(clusters[rows]):
        steps = "".join(f"H{ends[row]:.1f}V{down(row + 1):.1f}" for row in range(start, end))
        zero = f"{across(0):.1f}"
        drawing.fill(f"M{zero} {down(start):.1f}{steps}H{zero}z", cluster_colour(number))
        if down(end) - down(start) >= 11:
            members = values[clusters == number]
            name = f"Cluster {number}: n = {len(members):,}, mean {members.mean():.2f}"
            drawing.text(across.end + 12, down((start + end) / 2), name)
    drawing.stroke(f"M{across(0):.1f} {down.start}V{down.end}", MUTED)
    drawing.stroke(f"M{across(mean):.1f} {down.start}V{down.end}", INK, dashed=True)
    drawing.x_axis(across, down.end + 6, "Silhouette width")
    return drawing.finish(_WIDTH, down.end + 52)
