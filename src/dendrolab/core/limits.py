"""Limits on what is read, set well above real use and checked before anything large is made."""

from dendrolab.errors import TooLargeError

MAX_FILE_BYTES = 32 * 2**30
MAX_SEQUENCES = 1_000_000
MAX_SEQUENCE_LENGTH = 100_000_000
MAX_MATRIX_ITEMS = 100_000


def check_matrix_fits(source: object, items: int, *, squares: float) -> None:
    """Refuse `items` if that many square float64 matrices of them would not fit in memory."""
    if items > MAX_MATRIX_ITEMS:
        raise TooLargeError(
            f"{source}: {items:,} items are past the limit of {MAX_MATRIX_ITEMS:,} for a matrix"
        )
    what = f"{source}: a matrix of {items:,} items"
    check_memory(what, squares * 8 * items**2, "use fewer items or a larger machine")


def check_memory(what: str, needed_bytes: float, way_out: str) -> None:
    """Refuse a job that needs more memory than is free."""
    from dendrolab.core.memory import free_memory

    free = free_memory()
    if needed_bytes > free:
        raise TooLargeError(
            f"{what} needs about {needed_bytes / 2**30:.1f} GiB and {free / 2**30:.1f} GiB are "
            f"free; {way_out}"
        )
