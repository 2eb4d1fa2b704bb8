"""Print each area's results as Markdown tables. An area's `measure()` yields rows as dicts."""

import sys
from importlib import import_module

AREAS = (
    "alignment",
    "dna",
    "trees",
    "study",
    "flows",
    "store",
    "cells",
    "cell_types",
    "taxonomy",
    "confidence",
    "accuracy",
    "constants",
    "tables",
    "embed",
    "remote",
    "assign",
    "scale",
    "proteomes",
    "growth",
)


def cell(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_row(cells):
    print("| " + " | ".join(map(cell, cells)) + " |", flush=True)


for area in sys.argv[1:] or AREAS:
    print(f"\n## {area}")
    columns = []
    for row in import_module(f"benchmarks.{area}").measure():
        if list(row) != columns:
            columns = list(row)
            print()
            print_row(columns)
            print_row("---" for _ in columns)
        print_row(row.values())
