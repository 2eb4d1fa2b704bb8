"""The compiled steps that every modularity algorithm is made of."""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.parallel import kernel

# Leiden's theta: how freely its refinement takes a merge that is not the best.
_RANDOMNESS = 0.01
_LEAST_GAIN = 1e-10


class Network(NamedTuple):
    """A graph in compressed rows, without loops. `mass` sums the degrees of a node's cells.

    Joining two sets of nodes gains the weight between them, less `price` times their masses.
    """

    starts: Ints
    targets: Ints
    weights: Floats
    mass: Floats
    price: float


@kernel
def _tally(
    network: Network, node: int, clusters: Ints, links: Floats, linked: Ints, count: int
) -> int:
    """Add a node's edges to `links`, per cluster; `linked[:count]` lists the clusters met."""
    # Unsigned indices spare the test for negative ones.
    for edge in range(np.uint64(network.starts[node]), np.uint64(network.starts[node + 1])):
        cluster = np.uint64(clusters[network.targets[edge]])
        linked[np.uint64(count)] = cluster
        count += links[cluster] == 0
        links[cluster] += network.weights[edge]
    return count


@kernel
def move_nodes(network: Network, clusters: Ints, queue: Ints) -> None:
    """Move each node in `queue` to the cluster that gains most, changing both arrays in place.

    When a node moves, its neighbours outside its new cluster queue up for another look.
    """
    starts, targets, _, mass, price = network
    nodes = len(mass)
    links, linked = np.zeros(nodes), np.zeros(nodes + 1, np.int64)
    totals, sizes, waiting = np.zeros(nodes), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    for node in range(nodes):
        totals[clusters[node]] += mass[node]
        sizes[clusters[node]] += 1
        waiting[node] = 1
    head, tail, vacant = 0, nodes, 0
    while head < tail:
        node = queue[head % nodes]
        head += 1
        waiting[node] = 0
        count = _tally(network, node, clusters, links, linked, 0)
        home = best = clusters[node]
        totals[home] -= mass[node]
        sizes[home] -= 1
        most = links[home] - price * mass[node] * totals[home] + _LEAST_GAIN
        for cluster in linked[:count]:
            gain = links[cluster] - price * mass[node] * totals[cluster]
            links[cluster] = 0
            if gain > most:
                best, most = cluster, gain
        if most < 0:  # Better off alone.
            while sizes[vacant]:
                vacant = (vacant + 1) % nodes
            best = vacant
        clusters[node] = best
        totals[best] += mass[node]
        sizes[best] += 1
        if best != home:
            for other in targets[starts[node] : starts[node + 1]]:
                if not waiting[other] and clusters[other] != best:
                    waiting[other] = 1
                    queue[tail % nodes] = other
                    tail += 1


@kernel
def merge_singletons(inner: Network, outer_mass: Floats, order: Ints, noise: Floats) -> Ints:
    """Leiden's refinement: grow well-connected parts of each cluster from single nodes.

    `inner` has only the edges inside clusters, and `outer_mass` is the mass of each node's cluster.
    A node that is still alone joins a part with odds of exp(gain / theta): adding Gumbel `noise`
    (a value per edge) to the gains and taking the largest is such a draw.
    """
    starts, _, weights, mass, price = inner
    nodes = len(mass)
    links, linked = np.zeros(nodes), np.zeros(nodes + 1, np.int64)
    parts, totals = np.zeros(nodes, np.int64), np.zeros(nodes)
    outward = np.zeros(nodes)
    for node in range(nodes):
        parts[node], totals[node] = node, mass[node]
        for edge in range(starts[node], starts[node + 1]):
            outward[node] += weights[edge]
    for node in order:
        whole = outer_mass[node]
        if totals[node] != mass[node] or outward[node] < price * mass[node] * (whole - mass[node]):
            continue
        count = _tally(inner, node, parts, links, linked, 0)
        best, most, link = node, 0.0, 0.0
        for index in range(count):
            part = linked[index]
            gain = links[part] - price * mass[node] * totals[part]
            drawn = gain + _RANDOMNESS * noise[starts[node] + index]
            connected = outward[part] >= price * totals[part] * (whole - totals[part])
            if connected and gain >= 0 and (best == node or drawn > most):
                best, most, link = part, drawn, links[part]
            links[part] = 0
        if best != node:
            parts[node] = best
            totals[best] += mass[node]
            outward[best] += outward[node] - 2 * link
    return parts


@kernel
def aggregate(network: Network, clusters: Ints, members: Ints) -> Network:
    """The network whose nodes are the clusters 0, 1, ...; `members` lists nodes by cluster."""
    count = clusters[members[-1]] + 1
    links, linked = np.zeros(count), np.zeros(count + 1, np.int64)
    starts, mass = np.zeros(count + 1, np.int64), np.zeros(count)
    room = min(len(network.targets), count * count)
    targets, weights = np.zeros(room, np.uint32), np.zeros(room)
    position = edges = 0
    for cluster in range(count):
        found = 0
        while position < len(members) and clusters[members[position]] == cluster:
            found = _tally(network, members[position], clusters, links, linked, found)
            mass[cluster] += network.mass[members[position]]
            position += 1
        for other in linked[:found]:
            if other != cluster:
                targets[edges], weights[edges] = other, links[other]
                edges += 1
            links[other] = 0
        starts[cluster + 1] = edges
    return Network(starts, targets[:edges], weights[:edges], mass, network.price)


@kernel
def inside(network: Network, clusters: Ints) -> Network:
    """The network without its edges between clusters."""
    starts = np.zeros(len(network.starts), np.int64)
    targets, weights = np.zeros(len(network.targets), np.uint32), np.zeros(len(network.targets))
    edges = 0
    for node in range(len(clusters)):
        for edge in range(network.starts[node], network.starts[node + 1]):
            targets[edges], weights[edges] = network.targets[edge], network.weights[edge]
            edges += clusters[network.targets[edge]] == clusters[node]
        starts[node + 1] = edges
    return Network(starts, targets[:edges], weights[:edges], network.mass, network.price)
