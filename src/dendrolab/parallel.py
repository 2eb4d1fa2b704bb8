"""Compiled kernels, and the threads that run them.

Kernels release the GIL and are spread over plain threads. Numba's own `parallel=True` is avoided:
its default backend aborts when two threads enter it, as Prefect's tasks do.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

Progress = Callable[[int, int], None]
"""Called with the amount of work done so far and the total."""


def kernel(function: Function) -> Function:
    """Compile with numba on first use and keep the machine code on disk."""
    from numba import njit

    compiled: Any = njit(cache=True, nogil=True, error_model="numpy")(function)
    # Numba watches only a kernel's own file, so it would keep the old code of those it calls.
    compiled._cache._cache_file._source_stamp = _digest_of_kernels()
    return cast(Function, compiled)


@cache
def _digest_of_kernels() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*/*.py")))
    compiled = (source for source in sources if b"@kernel" in source or b"numba" in source)
    return hashlib.sha256(b"".join(compiled)).hexdigest()


def thread_count(threads: int | None = None) -> int:
    """The number asked for, or else the number of cores that this process may use."""
    if threads:
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """Apply `function` on threads and return the results in input order."""
    work = list(items)
    results = []
    pool = ThreadPoolExecutor(thread_count(threads))
    try:
        for result in pool.map(function, work):
            results.append(result)
            if progress:
                progress(len(results), len(work))
    finally:
        # After Ctrl-C only the items under way are waited for.
        pool.shutdown(cancel_futures=True)
    return results
