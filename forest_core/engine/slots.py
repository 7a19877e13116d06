"""Where each bit and count is tallied in a histogram, and each row's list of those slots.

Reading these lists is the main cost of a tree. So slots are numbered in 16 bits, page by page, and
each list is padded to whole runs, which leaves its loop no remainder.
"""

from typing import NamedTuple

import numpy as np

from forest_core.engine.instructions import RUN
from forest_core.engine.jit import kernel
from forest_core.engine.matrix import Matrix

PAGE = 1 << 16
# A page starts with a run of slots for the padding, and no feature may cross its end.
_MARGIN = RUN + 255


class Slots(NamedTuple):
    """A feature has one slot for each value from 1 to its largest."""

    first: np.ndarray  # uint32 per feature
    width: np.ndarray  # uint8 per feature
    runs: np.ndarray  # uint16: the rows' slots within their page
    run_start: np.ndarray  # int64 (pages, rows + 1): where each row starts in `runs`


def lay_out_slots(matrix: Matrix) -> Slots:
    width = np.ones(len(matrix.dense_index), np.uint8)
    repeated = matrix.counts > 1
    np.maximum.at(width, matrix.features[repeated], matrix.counts[repeated])
    page, place = np.divmod(np.cumsum(width, dtype=np.int64) - width, PAGE - _MARGIN)
    n_pages = int(page[-1]) + 1
    slots = Slots(
        (page * PAGE + RUN + place).astype(np.uint32),
        width,
        np.empty(len(matrix.features) + n_pages * matrix.n_rows * (RUN - 1), np.uint16),
        np.zeros((n_pages, matrix.n_rows + 1), np.int64),
    )
    _list_slots(matrix, slots)
    return slots


def slot_count(slots: Slots) -> int:
    """The length of a histogram, in whole runs so that each starts on a cache line."""
    return -(-(int(slots.first[-1]) + int(slots.width[-1])) // RUN) * RUN


@kernel
def _list_slots(matrix: Matrix, slots: Slots) -> None:
    end = 0
    for page, run_start in enumerate(slots.run_start):
        run_start[0] = end
        for row in range(matrix.n_rows):
            for cell in range(matrix.row_start[row], matrix.row_start[row + 1]):
                slot = slots.first[matrix.features[cell]] + np.int64(matrix.counts[cell]) - 1
                if slot // PAGE == page:
                    slots.runs[end] = slot % PAGE
                    end += 1
            while end % RUN:
                slots.runs[end] = end % RUN
                end += 1
            run_start[row + 1] = end
