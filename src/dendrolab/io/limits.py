"""Limits on what is read, set well above real use and checked before anything large is made."""

from dendrolab.errors import TooLargeError

MAX_FILE_BYTES = 32 * 2**30
MAX_SEQUENCES = 1_000_000
MAX_SEQUENCE_LENGTH = 100_000_000
MAX_MATRIX_ITEMS = 100_000


def check_matrix_fits(source: object, items: int, *, squares: float) -> None:
    """Refuse `items` if that many square float64 matrices of them would not fit in memory."""
    import psutil

    if items > MAX_MATRIX_ITEMS:
        raise TooLargeError(
            f"{source}: {items:,} items are past the limit of {MAX_MATRIX_ITEMS:,} for a matrix"
        )
    needed, available = squares * 8 * items**2, psutil.virtual_memory().available
    if needed > available:
        raise TooLargeError(
            f"{source}: a matrix of {items:,} items needs {needed / 2**30:.1f} GiB and "
            f"{available / 2**30:.1f} GiB are free; use fewer items or a larger machine"
        )
