"""The answer in plain words."""

from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

from dendrolab.core.dataset import kind_of
from dendrolab.core.results import Analysis, Method
from dendrolab.report.palette import MUTED, NEUTRAL
from dendrolab.report.words import counted
from dendrolab.sweep.report.levels import Level

WELL_SUPPORTED = 0.75
_MOST_PARTS, _MOST_NAMED = 10, 4
_NOUNS = {"protein": "protein", "dna": "sequence", "hits": "sequence"}


class Part(NamedTuple):
    """A share of the data set."""

    name: str
    size: int
    colour: str


@dataclass(frozen=True)
class Opening:
    """What the page starts with: one sentence, the make-up of the set, and how sure it is."""

    lead: str
    parts: list[Part]
    sentences: list[str]


def noun_of(analysis: Analysis) -> str:
    return _NOUNS.get(kind_of(analysis.dataset.data), "item")


def method_title(method: Method) -> str:
    space = method.space.replace("_", " ")
    return f"{space}: {method.algorithm} {method.linkage}".removesuffix(" none")


def open_with(analysis: Analysis, headline: Level) -> Opening:
    answer, noun = analysis.answer, noun_of(analysis)
    count, k = len(answer.tree), len(headline.clusters)
    these = f"these {counted(count, noun)}"
    requested = headline.name == "requested"
    if not answer.has_groups and not requested:
        caution = "A tree can be drawn for any data, so do not read groups into the one below."
        return Opening(f"No groups were found among {these}.", [], [answer.reason, caution])

    if requested and not analysis.dataset.guide:
        lead = f"As asked, {these} were cut into {counted(k, 'group')}"
    elif headline.unassigned:
        lead = f"Of {these}, {count - headline.unassigned:,} fall into {counted(k, 'group')}"
    else:
        lead = f"{these.capitalize()} fall into {counted(k, 'group')}"
    lead += f"{_named_groups(headline)}."
    if rest := headline.unassigned:
        lead += f" {_left_out(rest, int(answer.unrelated.sum()))}"
    sentences = [_confidence(headline, noun), answer.reason]
    if not answer.has_groups:
        sentences.insert(0, "The data show no groups of their own, so this cut is arbitrary.")
    return Opening(lead, _parts(headline), list(filter(None, sentences)))


def _named_groups(level: Level) -> str:
    """The names of the largest groups, for as long as they tell the groups apart."""
    names: list[str] = []
    for cluster in level.clusters[:_MOST_NAMED]:
        if not cluster.name or cluster.name in names:
            break
        names.append(cluster.name)
    if len(names) < 2:
        return ""
    listed = f"{', '.join(names[:-1])} and {names[-1]}"
    return f": {listed}" if len(names) == len(level.clusters) else f"; the largest are {listed}"


def _left_out(count: int, unrelated: int) -> str:
    subject, have, be = ("one", "has", "is") if count == 1 else (f"{count:,}", "have", "are")
    state = (
        f"{have} no relative that could be detected here"
        if count == unrelated
        else f"{be} in no group"
    )
    return f"The other {subject} {state}."


def _confidence(level: Level, noun: str) -> str:
    if all(isnan(cluster.support) for cluster in level.clusters):
        return ""
    firm = [cluster.size for cluster in level.clusters if cluster.support >= WELL_SUPPORTED]
    verdict = f"well supported ({WELL_SUPPORTED} or more on resampling)"
    if len(firm) == len(level.clusters):
        return f"Every group is {verdict}."
    if not firm:
        return f"No group is {verdict}, so treat them with care."
    return (
        f"{len(firm):,} of the {len(level.clusters):,} groups, holding {counted(sum(firm), noun)}, "
        f"{'is' if len(firm) == 1 else 'are'} {verdict}."
    )


def _parts(level: Level) -> list[Part]:
    parts = [Part(cluster.caption, cluster.size, cluster.colour) for cluster in level.clusters]
    if len(parts) > _MOST_PARTS + 1:
        rest = parts[_MOST_PARTS:]
        size = sum(part.size for part in rest)
        parts[_MOST_PARTS:] = [Part(counted(len(rest), "smaller group"), size, MUTED)]
    if level.unassigned:
        parts.append(Part("In no group", level.unassigned, NEUTRAL))
    return parts
