"""How alike two 128-bit signatures are."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from viewcone.shared.compiled import compiled

BITS = 128


def _popcount(_typing: Any, _value: Any) -> Any:
    """The processor's popcount instruction, for which numba has no name."""
    return numba.int64(numba.uint64), lambda _c, builder, _s, values: builder.ctpop(values[0])


set_bits: Any = intrinsic(_popcount)


@compiled(inline="always")
def hamming(low: np.uint64, high: np.uint64, signatures: np.ndarray, row: int | np.uint64) -> int:
    """The bits in which a signature's two halves differ from a row of (n, 2) `signatures`."""
    return set_bits(low ^ signatures[row, 0]) + set_bits(high ^ signatures[row, 1])
