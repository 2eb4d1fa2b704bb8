"""A result as a network of nearest neighbours, in GraphML, which Cytoscape imports."""

from collections.abc import Iterator, Mapping, Sequence
from math import isnan, nan
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from dendrolab.align.identity import PairAligner
from dendrolab.align.words import WordIndex
from dendrolab.core.arrays import Ints
from dendrolab.core.partition import UNASSIGNED
from dendrolab.core.results import LEVELS
from dendrolab.report.svg import xml_safe
from dendrolab.sweep.report.vocabulary import gene_in, plain_description, species_in
from dendrolab.sweep.reuse.reference import NEIGHBOURS, Reference

Attributes = Mapping[str, Sequence[object]]
_TYPES = {int: "int", float: "double", str: "string"}


def network_text(reference: Reference, level: str, items: Ints, threads: int | None) -> bytes:
    """The `items`, joined where one is among the nearest of the other."""
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = Element("graph", id=xml_safe(reference.facts.name), edgedefault="undirected")
    ids = [xml_safe(name) for name in reference.facts.ids]
    nodes = {
        name: [values[item] for item in items.tolist()]
        for name, values in _node_attributes(reference, level).items()
    }
    _add(root, graph, "node", [{"id": ids[item]} for item in items], nodes)
    distances = _edges(reference, items)
    edges = {"distance": [float(f"{value:.6g}") for value in distances.values()]}
    if sequences := reference.sequences:
        overlaps = PairAligner(sequences).overlaps(list(distances), threads)
        edges["identity"] = (100 * overlaps.identity).round(1).tolist()
        edges["coverage"] = (100 * overlaps.coverage).round(1).tolist()
    _add(root, graph, "edge", [{"source": ids[a], "target": ids[b]} for a, b in distances], edges)
    root.append(graph)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _node_attributes(reference: Reference, level: str) -> Attributes:
    facts = reference.facts
    chosen = facts.levels[level]
    attributes: dict[str, Sequence[object]] = {
        "name": facts.ids,
        "cluster": chosen.clusters,
        "cluster_name": [chosen.names.get(number, "") for number in chosen.clusters],
        **{name: facts.levels[name].clusters for name in LEVELS},
        "support": reference.support.round(4).tolist() if level == facts.headline else [],
        "length": list(map(len, facts.residues)),
        "description": list(map(plain_description, facts.descriptions)),
        "gene": list(map(gene_in, facts.descriptions)),
        "species": list(map(species_in, facts.descriptions)),
        "source": [facts.sources.get(name, "") for name in facts.ids],
    }
    for column, label_of in facts.labels.items():
        attributes[f"label.{column}"] = [label_of.get(name, "") for name in facts.ids]
    return {name: values for name, values in attributes.items() if set(values) - {""}}


def _edges(reference: Reference, items: Ints) -> dict[tuple[int, int], float]:
    ones, others = np.broadcast_arrays(reference.measured[:, np.newaxis], reference.neighbours)
    kept = np.isin(ones, items) & np.isin(others, items)
    if reference.facts.kind not in ("features", "distances"):
        # A sequence with few relatives is nearest to strangers too.
        families = reference.clusters(LEVELS[0])
        kept &= (families[ones] == families[others]) & (families[ones] != UNASSIGNED)
    pairs = np.sort(np.column_stack([ones[kept], others[kept]]), axis=1).tolist()
    edges = dict(zip(map(tuple, pairs), reference.distances[kept].tolist(), strict=True))
    return dict(sorted((dict.fromkeys(_likely_pairs(reference, items), nan) | edges).items()))


def _likely_pairs(reference: Reference, items: Ints) -> Iterator[tuple[int, int]]:
    """A sequence that the run did not measure joins those of its family with most of its words."""
    families, sequences = reference.clusters(LEVELS[0]), reference.sequences
    unmeasured = np.setdiff1d(items[families[items] != UNASSIGNED], reference.measured)
    if sequences is None or not len(unmeasured):
        return
    index = WordIndex(sequences, len(sequences))
    for item in unmeasured.tolist():
        others = items[(families[items] == families[item]) & (items != item)]
        merit = index.merit(index.shared(item)[others], others)
        for other in others[np.argsort(-merit, kind="stable")[:NEIGHBOURS]].tolist():
            yield min(item, other), max(item, other)


def _add(
    root: Element, graph: Element, tag: str, ends: list[dict[str, str]], attributes: Attributes
) -> None:
    elements = [SubElement(graph, tag, entry) for entry in ends]
    for number, (name, values) in enumerate(attributes.items() if ends else ()):
        key = {"id": f"{tag}{number}", "for": tag, "attr.name": xml_safe(name)}
        SubElement(root, "key", key | {"attr.type": _TYPES[type(values[0])]})
        for element, value in zip(elements, values, strict=True):
            if value != "" and not (isinstance(value, float) and isnan(value)):
                SubElement(element, "data", key=key["id"]).text = xml_safe(str(value))
