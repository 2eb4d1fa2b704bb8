"""A survey's page, with a stacked bar for each sample."""

from typing import NamedTuple

import numpy as np

from dendrolab.core.arrays import Floats
from dendrolab.report.page import render_page
from dendrolab.report.palette import MUTED, NEUTRAL, RULE, STRONG
from dendrolab.report.svg import MARGIN, Drawing, Scale, box, shorten, text_width
from dendrolab.taxonomy.survey import Abundance, NamedSamples

_WIDTH, _ROW = 1100, 20


class Stack(NamedTuple):
    """The parts of each bar: `shares[sample, part]`."""

    labels: list[str]
    colours: list[str]
    shares: Floats


def stack_of(abundance: Abundance) -> Stack:
    """The taxa with the greatest mean share, then the other named reads, then the unnamed."""
    shares, named = abundance.shares, np.flatnonzero(abundance.named)
    ranked = named[np.argsort(-shares[:, named].sum(axis=0), kind="stable")]
    shown, others = ranked[: len(STRONG)], ranked[len(STRONG) :]
    parts = [
        *((abundance.taxa[at], ink, shares[:, at]) for at, ink in zip(shown, STRONG, strict=False)),
        (f"{len(others):,} more", NEUTRAL, shares[:, others].sum(axis=1)),
        ("No name at this rank", RULE, shares[:, ~abundance.named].sum(axis=1)),
    ]
    labels, colours, columns = zip(*(part for part in parts if part[2].any()), strict=True)
    return Stack(list(labels), list(colours), np.transpose(columns))


def survey_page(survey: NamedSamples, notes: list[str]) -> bytes:
    samples, rank = survey.samples, usual_rank(survey)
    totals, distinct = samples.counts.sum(axis=0), (samples.counts > 0).sum(axis=0)
    named = survey.named_reads() / np.where(totals, totals, np.nan)
    return render_page(
        __package__,
        "survey.html",
        title="Taxa in each sample",
        lead=survey_lead(survey),
        rank=rank,
        opened={rank, "phylum", "division"},
        figures={one: stacked_bars(survey, one) for one in survey.ranks},
        samples=[
            {
                "Sample": name,
                "Reads": totals[at].item(),
                "Sequences": distinct[at].item(),
                **dict(zip(map(str.capitalize, survey.ranks), named[:, at].tolist(), strict=True)),
            }
            for at, name in enumerate(samples.names)
        ],
        remarks=notes,
    )


def usual_rank(survey: NamedSamples) -> str:
    return "genus" if "genus" in survey.ranks else survey.ranks[-1]


def survey_lead(survey: NamedSamples) -> str:
    samples, rank = survey.samples, usual_rank(survey)
    abundance = survey.abundance(rank)
    share = abundance.counts[:, abundance.named].sum() / abundance.counts.sum()
    sizes = {"sample": len(samples.names), "distinct sequence": len(samples.ids)}
    held = ", ".join(f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in sizes.items())
    return f"{held}: {share:.1%} of the reads are named at the rank of {rank}."


def stacked_bars(survey: NamedSamples, rank: str) -> bytes:
    stack = stack_of(survey.abundance(rank))
    names = [shorten(name, 40) for name in survey.samples.names]
    drawing = Drawing(f"Reads by {rank}")
    entries = list(zip(stack.labels, stack.colours, strict=True))
    top = drawing.legend(drawing.top, _WIDTH, "", entries)
    across = Scale(0, 100, MARGIN + max(map(text_width, names)) + 8, _WIDTH - MARGIN)
    for row, (name, shares) in enumerate(zip(names, stack.shares, strict=True)):
        y, edges = top + row * _ROW, across(100 * np.cumsum([0, *shares]))
        drawing.text(across.start - 8, y + _ROW / 2 - 2, name, anchor="end")
        if not shares.any():
            drawing.text(across.start, y + _ROW / 2 - 2, "no reads", fill=MUTED)
        for part in np.flatnonzero(shares):
            width = edges[part + 1] - edges[part]
            drawing.fill(box(edges[part], y, width, _ROW - 4), stack.colours[part])
    bottom = top + len(names) * _ROW
    drawing.x_axis(across, bottom, "Share of the sample's reads (%)")
    return drawing.finish(_WIDTH, bottom + 44)
