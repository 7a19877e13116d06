"""The sizes past which input is refused. docs/formats.md lists them for users."""

TRAINING_ROWS = 10_000_000
FEATURES = 200_000
CELLS = 20_000_000_000  # rows x features, of which each takes at least a bit
NUMBER_CELLS = 1_000_000_000  # rows x features that are held as floats
CLASSES = 250
CATEGORIES = 1_000
TREES = 100_000
MATRIX_ROWS = 20_000  # of a full proximity matrix
DATA_FILE_BYTES = 16 * 2**30  # of a file that is read whole
STORED_BYTES = 16 * 2**30  # of a model or imputer, unpacked


def check(size: int, limit: int, what: str, advice: str = "") -> None:
    if size > limit:
        raise ValueError(f"There are {size:,} {what}; the limit is {limit:,}. {advice}".rstrip())
