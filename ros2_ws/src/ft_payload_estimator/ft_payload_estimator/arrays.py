"""Array types, and the one place where shapes are checked."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ft_payload_estimator.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def finite(name: str, value: ArrayLike, *shape: int) -> Floats:
    """Return ``value`` as a float array of ``shape``, in which -1 stands for any length.

    Raises:
        InputError: It is not numeric, has another shape, or holds NaN or infinity.
    """
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold numbers only") from None
    if array.ndim != len(shape) or any(
        n not in (-1, m) for n, m in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace("-1", "n")
        raise InputError(f"{name} must have the shape {wanted}, not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    return array
