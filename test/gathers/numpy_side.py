"""Checks the files that numpy_test.cpp has written: `numpy_side.py ACTION FOLDER`."""

import os
import sys
from pathlib import Path

import numpy as np


def check_equal(path, wanted):
    found = np.load(path)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), path
    np.testing.assert_array_equal(found, wanted, str(path))


def check_gathers():
    operands = sorted(Path().glob("*-x.npy"))
    assert operands
    for path in operands:
        name = path.name.removesuffix("-x.npy")
        axis = int(name.split("-")[0])
        x = np.load(path)
        indices = np.load(f"{name}-indices.npy").astype(np.int64)
        check_equal(f"{name}-take.npy", np.take(x, indices[0], axis))
        check_equal(f"{name}-take_along.npy", np.take_along_axis(x, indices, axis))
        np.put_along_axis(x, indices, np.load(f"{name}-values.npy"), axis)
        check_equal(f"{name}-put_along.npy", x)


def check_allclose():
    numbers = np.load("numbers.npy")
    np.seterr(over="ignore")
    wanted = [
        [[np.allclose(a, b, *tolerances) for b in numbers] for a in numbers]
        for tolerances in ((), (0.5, 0), (0, 1))
    ]
    check_equal("verdicts.npy", np.array(wanted))


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    globals()[sys.argv[1]]()
