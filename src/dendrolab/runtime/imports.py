"""Faster start-up."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module


@contextmanager
def collector_paused() -> Iterator[None]:
    """For importing large packages, whose objects live as long as the process does."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def start_without_blas() -> None:
    """For a short command whose kernels do no linear algebra. Call it before importing NumPy."""
    # BLAS threads spin for a fifth of a second when they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba would import all of scipy.linalg just to learn whether it is there.
    probed = "scipy.linalg.cython_blas"
    if probed not in sys.modules:
        sys.modules[probed] = None  # type: ignore[assignment]
        import_module("numba.np.arraymath")
        del sys.modules[probed]
