"""`report.html`: the answer for one data set, and the evidence for it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from dendrolab.core.results import Analysis, Fit
from dendrolab.report.curves import k_panels, line_grid
from dendrolab.report.page import render_page
from dendrolab.report.strips import Strip
from dendrolab.sweep.report.evidence import show_vote
from dendrolab.sweep.report.flags import Flag
from dendrolab.sweep.report.gene_content import GeneContent
from dendrolab.sweep.report.levels import Level
from dendrolab.sweep.report.page_data import page_data
from dendrolab.sweep.report.provenance import linked_files, methods_paragraph
from dendrolab.sweep.report.tables import Row
from dendrolab.sweep.report.wording import method_title, noun_of, open_with

MOST_ROWS = 200
_SCORES = {"ari": "Adjusted Rand index", "nmi": "Normalised mutual information", "f": "F"}


def sweep_page(
    analysis: Analysis,
    *,
    summary: Sequence[Row],
    levels: Mapping[str, Level],
    flags: Sequence[Flag],
    descriptions: Sequence[str],
    labels: Sequence[Strip],
    files: Sequence[str],
    top_features: Sequence[Row],
    gene_content: GeneContent | None,
) -> bytes:
    answer, dataset = analysis.answer, analysis.dataset
    headline = levels[answer.headline_level]
    methods = [fit.method for fit in analysis.fits]
    recommended = methods.index(answer.method) if answer.method in methods else None
    percentages = np.rint(100 * analysis.agreement).astype(int).tolist()
    return render_page(
        __package__,
        "report.html",
        title=dataset.name,
        source=Path(dataset.source).name,
        digest=dataset.digest,
        noun=noun_of(analysis),
        opening=open_with(analysis, headline),
        flags=flags,
        levels=list(levels.values()),
        headline=headline,
        description_of=dict(zip(answer.tree.ids, descriptions, strict=True)),
        label_strips=labels,
        label_scores=_label_scores(analysis, levels),
        gene_content=gene_content,
        vote=show_vote(analysis),
        top_features=top_features,
        methods_text=methods_paragraph(analysis, levels),
        files=linked_files(files, answer.headline_level),
        method=answer.method,
        curves=_curves(analysis.fits[recommended or 0]),
        methods=[_method_row(number, row) for number, row in enumerate(summary, 1)],
        recommended_row=recommended,
        agreement=list(zip(map(method_title, methods), percentages, strict=True)),
        remarks=_remarks(analysis),
        most_rows=MOST_ROWS,
        data=page_data(analysis, list(levels.values()), labels, descriptions),
    )


def _label_scores(analysis: Analysis, levels: Mapping[str, Level]) -> list[Row]:
    return [
        {
            "Labels": column,
            "Level": level.name,
            "Groups": len(level.clusters),
            **{title: level.scores.get(f"{score}.{column}") for score, title in _SCORES.items()},
        }
        for column in analysis.dataset.labels
        for level in levels.values()
    ]


def _method_row(number: int, row: Row) -> Row:
    """A row of the summary, with only the first of its scores against each column of labels."""
    shown = {name: value for name, value in row.items() if not name.startswith(("nmi.", "f."))}
    return {
        "#": number,
        **{
            f"ARI {name[4:]}" if name.startswith("ari.") else name.replace("_", " "): value
            for name, value in shown.items()
        },
    }


def _curves(fit: Fit) -> dict[str, object]:
    caption = (
        "Three common rules for cutting a tree at one height; a dashed line marks the k that each "
        "picks. They often disagree, with each other and with the groups above, because real "
        f"data have groups within groups. The gap statistic uses {fit.curves.gap_embedding}."
    )
    image = line_grid(k_panels(fit.curves), title=method_title(fit.method))
    return {"image": image, "caption": caption}


def _remarks(analysis: Analysis) -> list[str]:
    notes = [*analysis.dataset.data.notes, *analysis.dissimilarity.notes, *analysis.notes]
    covered, count = len(analysis.dissimilarity), len(analysis.answer.tree)
    if covered < count:
        notes.append(
            f"Diameters, the distance heatmap, the map, the curves and the comparison of methods "
            f"rest on {covered:,} representatives of the {count:,} {noun_of(analysis)}s."
        )
    return list(dict.fromkeys(notes))
