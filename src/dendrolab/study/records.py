"""What the tracker and the terminal get from `dendrolab reproduce`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dendrolab.core.outcome import Outcome, Section
from dendrolab.core.record import Files, Record
from dendrolab.core.results import Method
from dendrolab.study.rebuild import WARD
from dendrolab.study.report import PAGE, tree_path
from dendrolab.study.studied_set import StudiedSet
from dendrolab.tracking import tags
from dendrolab.validate.agreement import agreement_with_labels


def study_records(cases: Sequence[StudiedSet], files: Files) -> Iterator[Record]:
    """A run per published tree, and one for the verdicts, which holds the page."""
    for case in cases:
        for method in case.rebuilt.trees:
            yield _tree_record(case, method, files)
    checks = [check for case in cases for check in case.checks]
    yield Record(
        "reproduction",
        metrics={"checks": len(checks), "mismatches": sum(not c.matches for c in checks)},
        files={name: content for name, content in files.items() if "/" not in name},
    )


def _tree_record(case: StudiedSet, method: Method, files: Files) -> Record:
    dataset, rebuilt = case.published.dataset, case.rebuilt
    attached = {"tree.nwk": files[tree_path(case, method)]}
    figures = ["dendrograms.svg", *(["curves.svg", "ward.svg"] if method == WARD else [])]
    attached |= {name: files[f"published/{case.name}/{name}"] for name in figures}
    series = {}
    if method.algorithm == "hclust":
        curves = rebuilt.curves[method.linkage]
        series = {
            f"rows.{name}": dict(
                zip(curves.k.tolist(), getattr(curves, name).tolist(), strict=True)
            )
            for name in ("wss", "silhouette", "gap")
        }
    return Record(
        f"{case.name} as published: {method.name}",
        params={"dataset": case.name, "procedure": "as published", **vars(method)},
        metrics={
            "coefficient": rebuilt.trees[method].coefficient,
            "k": rebuilt.k,
            **agreement_with_labels(rebuilt.groups(method), dataset.labels),
        },
        series=series,
        files=attached,
        tags={tags.SOURCE: dataset.source, tags.DIGEST: dataset.digest, tags.KIND: "method"},
    )


def study_outcome(cases: Sequence[StudiedSet], folder: Path) -> Outcome:
    """Published beside computed; each mismatch is a failure."""
    sections = [
        Section(case.published.title, table=[check.row() for check in case.checks])
        for case in cases
    ]
    failures = [
        f"{case.name}, {check.figure}: published {check.published}, computed {check.computed}"
        for case in cases
        for check in case.checks
        if not check.matches
    ]
    total = sum(len(case.checks) for case in cases)
    verdicts = [
        {"dataset": case.name, **conclusion.row()}
        for case in cases
        for conclusion in case.conclusions
    ]
    summary = Section(
        f"{total - len(failures)} of {total} published figures match.",
        table=[{key: row[key] for key in ("dataset", "claim", "verdict")} for row in verdicts],
        look_at=folder / PAGE,
    )
    return Outcome([*sections, summary], failures)
