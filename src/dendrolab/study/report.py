"""The files that `dendrolab reproduce` writes: the study's tables and figures, and one page."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dendrolab.core.condensed import pair_count
from dendrolab.core.record import Files
from dendrolab.core.results import NO_LINKAGE, Method
from dendrolab.io.matrix import matrix_lines
from dendrolab.io.newick import newick_file
from dendrolab.io.tables import tsv
from dendrolab.report.curves import k_panels, line_grid
from dendrolab.report.dendrogram import dendrogram, dendrogram_grid
from dendrolab.report.page import render_page
from dendrolab.study.checks import seven_digits
from dendrolab.study.conclusions import AGREES, agreement_text
from dendrolab.study.published import HitRow
from dendrolab.study.rebuild import EXCERPT_SIZE, WARD
from dendrolab.study.studied_set import StudiedSet

PAGE = "report.html"
CORRECTED = "corrected"
Rows = list[dict[str, object]]


def tree_path(case: StudiedSet, method: Method) -> str:
    """Where a rebuilt tree's Newick file is in the result folder."""
    return f"published/{case.name}/trees/{method.name.removeprefix(method.metric + '_')}.nwk"


def study_files(cases: Sequence[StudiedSet]) -> Files:
    """Every file but the corrected analyses' own, by its path in the result folder."""
    files = {
        "coefficients.tsv": tsv(row for case in cases for row in _coefficients(case)),
        "checks.tsv": tsv(
            {"dataset": case.name, **check.row()} for case in cases for check in case.checks
        ),
    }
    if weighed := [{"dataset": case.name, **c.row()} for case in cases for c in case.conclusions]:
        files["conclusions.tsv"] = tsv(weighed)
    views = []
    for case in cases:
        own = _tables(case) | _figures(case)
        files |= {f"published/{case.name}/{name}": content for name, content in own.items()}
        for method, tree in case.rebuilt.trees.items():
            files[tree_path(case, method)] = newick_file(tree)
        views.append(_view(case, own))
    files[PAGE] = render_page(
        __package__,
        "study.html",
        title="Three protein sets, as published and corrected",
        sets=views,
        checks=[check for case in cases for check in case.checks],
        conclusions=[conclusion for case in cases for conclusion in case.conclusions],
        coefficients=_coefficient_grid(cases),
        agrees=AGREES,
    )
    return files


def _coefficients(case: StudiedSet) -> Rows:
    return [
        {
            "dataset": case.name,
            "algorithm": method.algorithm,
            "linkage": method.linkage,
            "coefficient": tree.coefficient,
        }
        for method, tree in case.rebuilt.trees.items()
    ]


def _coefficient_grid(cases: Sequence[StudiedSet]) -> Rows:
    return [
        {"tree": _caption(method)}
        | {c.published.title: seven_digits(c.rebuilt.trees[method].coefficient) for c in cases}
        for method in cases[0].rebuilt.trees
    ]


def _caption(method: Method) -> str:
    return f"{method.algorithm}, {method.linkage}".removesuffix(f", {NO_LINKAGE}")


def _hit_rows(hits: Iterable[HitRow]) -> Rows:
    return [{"query": query, "subject": subject, "score": score} for query, subject, score in hits]


def _matrix_corner(ids: Sequence[str], rows: Iterable[Iterable[float]]) -> Rows:
    ids = ids[:EXCERPT_SIZE]
    return [
        {"query": name} | {other: f"{value:.6f}" for other, value in zip(ids, row, strict=False)}
        for name, row in zip(ids, rows, strict=False)
    ]


def _tables(case: StudiedSet) -> Files:
    rebuilt = case.rebuilt
    points = (
        {"linkage": linkage}
        | {
            name: getattr(curves, name)[point]
            for name in ("k", "wss", "silhouette", "log_w", "gap", "gap_se")
        }
        for linkage, curves in rebuilt.curves.items()
        for point in range(len(curves.k))
    )
    return {
        "hits_excerpt.tsv": tsv(_hit_rows(rebuilt.hit_excerpt)),
        "matrix_excerpt.tsv": tsv(_matrix_corner(rebuilt.ids, rebuilt.matrix)),
        "dist_matrix.tsv": b"".join(matrix_lines(rebuilt.ids, rebuilt.matrix)),
        "curves.tsv": tsv(points),
    }


def _figures(case: StudiedSet) -> Files:
    rebuilt, title, labels = case.rebuilt, case.published.title, case.published.dataset.labels
    columns = [k_panels(curves, linkage) for linkage, curves in rebuilt.curves.items()]
    trees = {
        f"{_caption(method)}\ncoefficient {seven_digits(tree.coefficient)}": (
            tree,
            rebuilt.groups(method),
        )
        for method, tree in rebuilt.trees.items()
    }
    return {
        "curves.svg": line_grid(
            [panel for row in zip(*columns, strict=True) for panel in row],
            title=f"{title}: elbow, silhouette and gap curves, as published",
            subtitle="Matrix rows are the features. A dashed line marks each curve's k.",
            columns=len(columns),
        ),
        "dendrograms.svg": dendrogram_grid(
            trees,
            labels,
            title=f"{title}: the nine trees as published, cut at {rebuilt.k}",
            columns=4,
        ),
        "ward.svg": dendrogram(
            rebuilt.trees[WARD], rebuilt.groups(), labels, title=f"{title}: Ward, as published"
        ),
    }


def _view(case: StudiedSet, files: Files) -> dict[str, object]:
    """What the page shows of one data set."""
    published, dataset, rebuilt = case.published, case.published.dataset, case.rebuilt
    view: dict[str, object] = {
        "title": case.published.title,
        "case": case,
        "files": files,
        "pairs": pair_count(len(rebuilt.ids)),
        "classes": {level: Counter(of.values()) for level, of in dataset.labels.items()},
        "agreement": agreement_text(rebuilt.groups(), dataset.labels),
        "checks": [check.row() for check in case.checks],
        "conclusions": [conclusion.row() for conclusion in case.conclusions],
        "excerpts": {
            "The first hits": (_hit_rows(published.hit_excerpt), _hit_rows(rebuilt.hit_excerpt)),
            "A corner of the matrix": (
                _matrix_corner(published.matrix_ids, published.matrix_excerpt),
                _matrix_corner(rebuilt.ids, rebuilt.matrix),
            ),
        },
        "corrected": None,
    }
    if case.corrected:
        answer = case.corrected.answer
        groups, title = answer.headline.partition, f"{case.published.title}: corrected"
        view["corrected"] = {
            "k": groups.k,
            "level": answer.headline_level,
            "reason": answer.reason,
            "agreement": agreement_text(groups, dataset.labels),
            "tree": dendrogram(answer.tree, groups, dataset.labels, title=title),
            "report": f"{CORRECTED}/{case.name}/{PAGE}",
        }
    return view
