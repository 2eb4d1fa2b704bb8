"""Compiled kernels, and the threads that run them.

Kernels release the GIL and are spread over plain threads. Numba's own `parallel=True` is avoided:
its default backend aborts when two threads enter it, as Prefect's tasks do.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

Progress = Callable[[int, int], None]
"""Called with the amount of work done so far and the total."""

# The thread count is global: the lock keeps one call from undoing it during another.
_BLAS = Lock()
_IMPORT = re.compile(r"^from (dendrolab[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile with numba on first use and keep the machine code on disk."""
    from numba import njit

    # Numba watches only a kernel's own file, so it would keep the old code of those it calls.
    # It files machine code under the qualified name, which here changes with any of them.
    function.__qualname__ += f"_{_digest_with_imports(Path(function.__code__.co_filename))}"
    compiler = partial(njit, nogil=True, error_model="numpy")
    try:
        return cast(Function, compiler(cache=True)(function))
    except RuntimeError:  # Neither the install nor the home can be written to.
        return cast(Function, compiler(cache=False)(function))


@cache
def _digest_with_imports(module: Path) -> str:
    """A digest of a module and of the package's modules that it imports, directly or not."""
    source = module.read_bytes()
    imported = (_digest_with_imports(path) for path in _imported_files(source.decode()))
    return hashlib.sha256(source + "".join(imported).encode()).hexdigest()[:12]


def _imported_files(source: str) -> Iterator[Path]:
    """Only imports at the top level count, as a kernel sees nothing but its module's globals."""
    for module, names in _IMPORT.findall(source):
        place = Path(__file__).parent.joinpath(*module.split(".")[1:])
        meant = (place, *(place / name for name in re.findall(r"\w+", names)))
        yield from filter(Path.is_file, (path.with_suffix(".py") for path in meant))


def thread_count(threads: int | None = None) -> int:
    """The number asked for, or else the number of cores that this process may use."""
    if threads:
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Where axes tie, which ones LAPACK finds depends on its thread count, so it gets one."""
    with _BLAS, _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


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
