"""The remote level: families that a protein language model joins, where alignment cannot."""

from collections.abc import Mapping

import numpy as np

from dendrolab.core.arrays import Floats, Ints
from dendrolab.core.condensed import rows_of, take_pairs
from dendrolab.core.dissimilarity import Dissimilarity
from dendrolab.core.kinship import Kinship
from dendrolab.core.results import LEVELS, Method
from dendrolab.core.tree import Tree
from dendrolab.grouping.by_homology import propose_by_homology
from dendrolab.grouping.clades import Clades
from dendrolab.grouping.contest import leaders
from dendrolab.grouping.families import cut_families
from dendrolab.grouping.headline import COARSE
from dendrolab.grouping.proposal import Proposal, Verdict
from dendrolab.grouping.reasons import describe
from dendrolab.grouping.support import Hierarchy, Trial
from dendrolab.grouping.trees import Merges, Recipe, members_of, prune_within
from dendrolab.parallel import parallel_map

ESM, BLEND = "esm", "esm-blend"

# Two clades are joined if their mean similarity (1 - the blend) beats the sum of three terms: a
# constant, one times the log of the number of clades, and one over the root of their pairs.
_LEAST, _PER_CHOICE, _FOR_FEW = 0.22, 0.04, 0.2
# Where alignment sees one family, the model need only not object: distances count for this share.
_IN_FAMILY = 0.6
# The model may not part what alignment joins by this many times the usual margin.
_FIRM = 4.0
# A similarity cannot be doubled as a margin in bits can, so the repeats vary it by this power.
_LEEWAY = 0.25
# A set is of several families if the largest holds under this share of those in any.
_DOMINANT = 0.9


def with_remote_level(
    trees: Mapping[Method, Tree],
    dissimilarities: Mapping[str, Dissimilarity],
    kinship: Kinship,
    *,
    threads: int | None,
) -> Proposal:
    """Add a last partition, above those that alignment finds. All trees compete for it."""
    others = {method: trees[method] for method in trees if method.metric not in (ESM, BLEND)}
    plain = propose_by_homology(others, dissimilarities, kinship, threads=threads)
    everyone, blend = np.arange(len(kinship.own)), dissimilarities[BLEND]
    aligned = plain.found if len(plain.items) else None
    joiner = _Joiner(everyone, plain.items, aligned, blend, kinship)
    cuts = parallel_map(joiner.cut, trees.values(), threads=threads)
    scores = {method: score for method, (_, score) in zip(trees, cuts, strict=True)}
    recipes = [Recipe(method, dissimilarities[method.space]) for method in leaders(scores)]
    whole = joiner.join(recipes[0], trees[recipes[0].method])
    groups = whole.partitions[-1]
    items = np.union1d(plain.items, everyone[np.bincount(groups)[groups] > 1])
    if not len(items):
        return plain

    def regroup(trial: Trial) -> Hierarchy:
        some, recipe = items[trial.items], recipes[trial.turn % len(recipes)]
        places = np.flatnonzero(np.isin(some, plain.items))
        related = trial._replace(items=np.searchsorted(plain.items, some[places]))
        again = plain.regroup(related) if len(places) > 1 else None
        strangers = (len(everyone) - len(items)) * len(some) / len(items)
        joiner = _Joiner(some, places, again, blend, kinship, trial.strictness, strangers)
        return joiner.join(recipe, recipe.build(some))

    def lead(found: Hierarchy, support: Floats) -> int:
        sizes, rows = np.bincount(found.partitions[len(LEVELS)]), slice(len(LEVELS))
        if aligned is None or sizes.max() < _DOMINANT * sizes[sizes > 1].sum():
            return len(LEVELS)
        lower = Hierarchy(found.tree, found.partitions[rows], found.merits[rows])
        return plain.lead(lower, support[rows])

    partitions = np.array([_common(row[items]) for row in whole.partitions])
    found = Hierarchy(whole.tree.take(items.tolist()), partitions, whole.merits)
    has_groups = len(items) < len(everyone) or bool(groups.max() > 1)
    verdict = Verdict(
        recipes[0].method, scores, has_groups, _explain(partitions, recipes[0].method)
    )
    return Proposal(items, found, [*plain.verdicts, verdict], regroup, lead)


class _Joiner:
    """Groups `items`, given what alignment `found` among those at `places`.

    `strangers` are sequences outside the items, which could have been paired too.
    """

    def __init__(
        self,
        items: Ints,
        places: Ints,
        found: Hierarchy | None,
        blend: Dissimilarity,
        kinship: Kinship,
        strictness: float = 1.0,
        strangers: float = 0,
    ) -> None:
        self._items, self._places, self._found = items, places, found
        self._strictness, self._strangers = strictness, strangers
        # What alignment left unrelated is alone at each of its levels.
        self._cores = len(items) + 1 + np.arange(len(items))
        self._lower = np.tile(self._cores, (len(LEVELS), 1))
        if found is not None:
            clades = Clades(found.tree, items[places])
            firm = clades.clusters(cut_families(clades, kinship, _FIRM * strictness)[0])
            self._cores[places] = _common(firm, found.partitions[COARSE])
            self._lower[:, places] = found.partitions
        self._distances, families = take_pairs(blend.values, items), self._lower[COARSE]
        for item, row in enumerate(rows_of(self._distances, len(items))):
            row[families[item + 1 :] == families[item]] *= _IN_FAMILY

    def cut(self, tree: Tree) -> tuple[Ints, float]:
        """The clades with the most similarity beyond what is needed, and that surplus per item."""
        clades = Clades(tree, np.arange(len(tree)))
        pairs = clades.sizes.prod(axis=1)
        similarity = pairs - clades.pair_sums(self._distances, clades.whole)[0]
        usual = _LEAST + _PER_CHOICE * np.log(np.arange(len(tree), 1, -1) + self._strangers)
        needed = (usual + _FOR_FEW / np.sqrt(pairs)) * self._strictness**_LEEWAY
        inside = clades.best_cut(similarity - needed * pairs, clades.whole)
        # What is needed depends on the tree's shape, so all trees are compared at its mean.
        surplus = (similarity - usual.mean() * pairs)[inside].sum()
        return clades.clusters(inside), float(2 * surplus / len(tree))

    def join(self, recipe: Recipe, tree: Tree) -> Hierarchy:
        """All four levels on one tree. A family that spans two remote groups is parted."""
        own, _ = self.cut(tree)
        groups = _by_majority(own, self._cores)
        partitions = np.array([*(_common(row, groups) for row in self._lower), _common(groups)])
        families, within, merits = partitions[COARSE], [], np.zeros(len(partitions))
        if self._found is not None:
            pairs, heights = prune_within(self._found.tree, families[self._places])
            within.append(Merges(self._places[pairs], heights))
            merits[: len(LEVELS)] = self._found.merits
        # Each family hangs where one of its members is that the vote did not move.
        stayed, apart = np.flatnonzero(own == groups), 1 + np.arange(len(own))
        apart[stayed[np.unique(families[stayed], return_index=True)[1]]] = 0
        joined = recipe.link(self._items, within, prune_within(tree, apart))
        return Hierarchy(joined, partitions, merits)


def _by_majority(groups: Ints, cores: Ints) -> Ints:
    """Put each core in the group that holds most of it."""
    voted = groups.copy()
    for members in members_of(cores):
        if len(members) > 1:
            voted[members] = np.bincount(groups[members]).argmax()
    return voted


def _common(clusters: Ints, others: Ints | int = 0) -> Ints:
    """The partition into what both keep together, numbered from 1."""
    return np.unique(clusters * (np.max(others) + 1) + others, return_inverse=True)[1] + 1


def _explain(partitions: Ints, method: Method) -> str:
    groups, families = partitions[len(LEVELS)], partitions[COARSE]
    count = int((np.bincount(groups) > 1).sum())
    firsts = np.unique(families, return_index=True)[1]
    joined = int((np.bincount(groups[firsts]) > 1).sum())
    found = f"With the language model there {'are' if count > 1 else 'is'} {count:,} "
    found += f"{'families' if count > 1 else 'family'}, shown best by {describe(method)}."
    if not joined:
        return f"{found} The model joined nothing that alignment left apart."
    return (
        f"{found} In {joined:,}, only the model joins some members, which may share no more than a "
        "fold or a composition; the coarse level shows what alignment supports."
    )
