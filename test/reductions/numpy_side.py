"""Checks the files that numpy_test.cpp has written: `numpy_side.py ACTION FOLDER`.

An operand is `NAME.npy`, and a result is `NAME,FUNCTION,AXES,KEEPDIMS.npy`.
"""

import os
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy import special


def layer_norm(x, axis):
    deviation = x - x.mean(axis, keepdims=True)
    return deviation / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def rms_norm(x, axis):
    return x / np.sqrt(np.square(x).mean(axis, keepdims=True) + 1e-5)


EXACT = {
    "min": np.min,
    "max": np.max,
    "any_of": np.any,
    "all_of": np.all,
    "sum": np.sum,
    "prod": np.prod,
    "nansum": np.nansum,
    "nanmin": np.nanmin,
    "nanmax": np.nanmax,
    "count_nonzero": np.count_nonzero,
}
POSITIONS = {"argmin": np.argmin, "argmax": np.argmax}
FLOATING = {
    "mean": np.mean,
    "var": np.var,
    "stddev": np.std,
    "logsumexp": special.logsumexp,
    "nanmean": np.nanmean,
    "sample_var": partial(np.var, ddof=1),
    "corrected_stddev": partial(np.std, ddof=2.5),
}
ROWWISE = {
    "softmax": special.softmax,
    "log_softmax": special.log_softmax,
    "layer_norm": layer_norm,
    "rms_norm": rms_norm,
}


def position(function, x, axes, keepdims):
    """NumPy takes one axis, so several are joined first."""
    kept = [n for axis, n in enumerate(x.shape) if axis not in axes]
    joined = np.moveaxis(x, axes, range(-len(axes), 0)).reshape(*kept, -1)
    found = function(joined, -1)
    return np.expand_dims(found, axes) if keepdims else found


def expected(name, x, axes, keepdims):
    """The values, computed in double where they are rounded, and their type."""
    if name in POSITIONS:
        return position(POSITIONS[name], x, axes, keepdims), np.int64
    if name in EXACT:
        result = EXACT[name](x, axes, keepdims=keepdims)
        if result.dtype == np.float32:
            return EXACT[name](x.astype(float), axes, keepdims=keepdims), np.float32
        return result, result.dtype
    real = np.float32 if x.itemsize <= 2 or x.dtype == np.float32 else np.float64
    if name in ROWWISE:
        return ROWWISE[name](x.astype(float), axes), real
    return FLOATING[name](x.astype(float), axes, keepdims=keepdims), real


def check_result(path):
    operand, name, axis_digits, keepdims = path.stem.split(",")
    x = np.load(f"{operand}.npy")
    found = np.load(path)
    wanted, dtype = expected(name, x, tuple(map(int, axis_digits)), keepdims == "1")
    assert (found.dtype, found.shape) == (dtype, wanted.shape), path
    if found.dtype.kind != "f" or name in ("min", "max", "nanmin", "nanmax"):
        np.testing.assert_array_equal(found, wanted, str(path))
        return
    # A product in double takes one rounding for each element, on both sides.
    roundings = x.size if name == "prod" and dtype == np.float64 else 32
    tolerance = roundings * np.finfo(dtype).eps
    # These are differences, so their error does not shrink with them.
    floor = tolerance if name in ("log_softmax", "layer_norm", "logsumexp") else 0
    np.testing.assert_allclose(found, wanted.astype(dtype), tolerance, floor, err_msg=str(path))


def check_results():
    results = sorted(Path().glob("*,*.npy"))
    assert results
    warnings.simplefilter("ignore", RuntimeWarning)
    for path in results:
        check_result(path)


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    globals()[sys.argv[1]]()
