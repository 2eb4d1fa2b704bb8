"""Colours for strips that are shown together, so that each colour means one thing."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice

import numpy as np

from dendrolab.core.arrays import Ints
from dendrolab.report.palette import NEUTRAL, PALE, STRONG, own_colour
from dendrolab.report.strips import Strip


def colour_together(
    clusters: Sequence[Strip], labels: Sequence[Strip], order: Ints
) -> tuple[list[Strip], list[Strip]]:
    """Recolour strips whose items are drawn in `order`. The first keeps its strong colours.

    A cluster takes the colour of one with the same members, and a label that of a cluster or
    label that is mostly the same items. The other large classes get colours of their own, and the
    small ones pale colours that differ from their neighbours'.
    """
    strong = {code: ink for code, ink in enumerate(clusters[0].colours) if ink in STRONG}
    fresh = (ink for ink in map(own_colour, count()) if ink not in strong.values())

    def coloured(strip: Strip, offers: list[tuple[int, str]]) -> Strip:
        colours: dict[int, str] = {}
        for code, ink in offers:
            if ink not in PALE and ink not in colours.values():
                colours.setdefault(code, ink)
        sizes = np.bincount(strip.codes, minlength=len(strip.classes))[1:]
        for code in (np.argsort(-sizes, kind="stable")[: len(STRONG)] + 1).tolist():
            if code not in colours:
                colours[code] = next(fresh)
        return _with_colours(strip, colours, order)

    levels, labelled = [_with_colours(clusters[0], strong, order)], list[Strip]()
    # Labels come before the other levels, as a legend needs the colours that differ most.
    for strip in labels:
        labelled.append(coloured(strip, _offers(strip, levels + labelled, exactly=False)))
    for strip in clusters[1:]:
        taken = {ink for level in levels for ink in level.colours}
        free = [offer for offer in _offers(strip, labelled, exactly=False) if offer[1] not in taken]
        levels.append(coloured(strip, _offers(strip, levels, exactly=True) + free))
    return levels, labelled


def unused_colours(strips: Sequence[Strip], wanted: int) -> list[str]:
    used = {ink for strip in strips for ink in strip.colours}
    free = (ink for ink in map(own_colour, range(len(used) + wanted)) if ink not in used)
    return list(islice(free, wanted))


def _offers(strip: Strip, others: list[Strip], *, exactly: bool) -> list[tuple[int, str]]:
    """Each class with the colours of those that share all of its items, or over half of both's."""
    offers = []
    for other in others:
        width = len(other.classes)
        pairs, shared = np.unique(strip.codes * width + other.codes, return_counts=True)
        ours, theirs = np.divmod(pairs, width)
        either = np.bincount(strip.codes)[ours] + np.bincount(other.codes)[theirs] - shared
        kept = (ours > 0) & (theirs > 0) & (shared == either if exactly else 2 * shared > either)
        offers += [(int(ours[pair]), other.colours[theirs[pair]]) for pair in np.flatnonzero(kept)]
    return offers


def _with_colours(strip: Strip, given: dict[int, str], order: Ints) -> Strip:
    colours = {0: NEUTRAL, **given}
    shown = strip.codes[order]
    shown = shown[shown > 0]
    shown = shown[np.diff(shown, prepend=0) != 0].tolist()
    beside: dict[int, set[int]] = {}
    for place, code in enumerate(shown):
        if code not in colours:
            beside.setdefault(code, set()).update(shown[max(place - 1, 0) : place + 2])
    for turn, (code, others) in enumerate(beside.items()):
        taken = {colours.get(other) for other in others}
        choices = (PALE[(turn + step) % len(PALE)] for step in range(len(PALE)))
        colours[code] = next((ink for ink in choices if ink not in taken), PALE[turn % len(PALE)])
    return replace(
        strip, colours=[colours.get(code, PALE[0]) for code in range(len(strip.classes))]
    )
