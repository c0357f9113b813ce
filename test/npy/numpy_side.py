"""NumPy's half of the tests in numpy_test.cpp: `numpy_side.py ACTION FOLDER`."""

import itertools
import os
import sys
from pathlib import Path

import numpy as np

CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]


def pattern(code):
    """The array that the C++ side expects, with more elements than weft converts at a time."""
    return (np.arange(7 * 41 * 31) % 101).reshape(7, 41, 31).astype(code)


def write_layouts():
    orders = {"little": "<", "big": ">"}
    for code, order, layout, version in itertools.product(CODES, orders, "CF", (1, 2, 3)):
        array = np.asarray(pattern(orders[order] + code), order=layout)
        with Path(f"{code}-{order}-{layout}-{version}.npy").open("wb") as file:
            np.lib.format.write_array(file, array, version=(version, 0))


def extremes(code):
    if code == "b1":
        return np.array([False, True])
    limits = np.finfo(code) if code[0] == "f" else np.iinfo(code)
    return np.array([limits.min, limits.max], code)


def write_extremes():
    """Each type's ends, and a file `source-target` wherever converting keeps them exactly."""
    for source in CODES:
        values = extremes(source)
        np.save(source, values)
        for target in CODES:
            with np.errstate(all="ignore"):
                converted = values.astype(target)
            # Python compares its integers and floats exactly.
            is_allowed = source[0] != "f" or np.can_cast(source, target)
            if is_allowed and converted.tolist() == values.tolist():
                np.save(f"{source}-{target}", converted)


def write_narrowing():
    np.save("labels", np.asfortranarray(pattern(">i8")))
    for name, last in (("exact", -(2**62)), ("inexact", 2**24 + 1)):
        np.save(name, np.append(np.arange(20_000), last))
    reals = np.append(np.random.default_rng(0).normal(0, 100, 20_000), [np.inf, 1e-300])
    np.save("reals", reals)
    for code in ("f2", "f4"):
        np.save(f"reals-{code}", reals.astype(code))
    np.save("huge", np.array([np.nan, 1e39]))


def write_halves():
    halves = np.arange(1 << 16).astype("u2").view("f2")
    np.save("halves", halves)
    np.save("floats", halves.astype("f4"))


def write_oddities():
    np.save("scalar", np.float64(2.5))
    np.save("nothing", np.zeros((3, 0, 2), "f4"))
    np.save("bools", np.array([0, 1, 2, 255], "u1").view(bool))
    np.save("objects", np.array([None, 1]))
    np.save("records", np.zeros(2, [("x", "f4"), ("y", "i2")]))
    np.save("complex", np.zeros(2, "c8"))
    np.save("strings", np.array(["ab"]))
    np.save("dates", np.zeros(2, "M8[s]"))
    np.savez("archive", x=np.zeros(2))


def write_spellings():
    """A file for each word that NumPy takes for a type that weft has, in each byte order."""
    words = {word for word in np.sctypeDict if isinstance(word, str)}
    for word in sorted(words | set(np.typecodes["All"]) | set(CODES)):
        if word.rstrip("0") == "a" or np.dtype(word).str[1:] not in CODES:
            continue
        for order in ["", "<", ">", "=", "|"] if len(word) <= 2 else [""]:
            dtype = np.dtype(order + word)
            header = {"descr": order + word, "fortran_order": False, "shape": (3,)}
            with Path(f"{dtype.name} {order}{word}.npy").open("wb") as file:
                np.lib.format.write_array_header_1_0(file, header)
                file.write(np.array([0, -1 if dtype.kind == "i" else 1, 0], dtype).tobytes())


def expect(name, expected):
    for mode in (None, "r") if expected.size else (None,):
        found = np.load(f"{name}.npy", mmap_mode=mode)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape), name
        np.testing.assert_array_equal(found, expected, err_msg=name)


def read_types():
    for code in CODES:
        expect(code, pattern(code))


def read_halves():
    bits = np.arange(1 << 16, dtype="u4")
    expect("float16", bits.astype("u2").view("f2"))
    expect("bfloat16", (bits << 16).view("f4"))
    thirds = np.arange(3000, dtype="f4") / np.float32(3)
    expect("thirds", thirds.astype("f2"))
    expect("third", np.array(171 / 512, "f4"))


def read_expressions():
    grid = np.arange(1, 7, dtype="f4").reshape(2, 3)
    expect("lazy", grid * 2 + 1)
    expect("transposed", grid.T)
    expect("reversed", grid[:, ::-1])
    expect("row", grid[1])
    expect("repeated", np.broadcast_to(grid, (4, 2, 3)))
    expect("scalar", np.array(2.5))
    expect("nothing", np.zeros((3, 0), "i2"))
    expect("rank8", np.ones((1, 2, 1, 2, 1, 2, 1, 2), "u1"))


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    globals()[sys.argv[1]]()
