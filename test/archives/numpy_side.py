"""The other libraries' half of the tests here: `numpy_side.py ACTION FOLDER`."""

import io
import os
import struct
import sys
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors.numpy

TYPES = ["bool", "float16", "float32", "float64"]
TYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def pattern(name):
    """With more elements than weft converts at a time, and an odd number of them."""
    return (np.arange(7 * 41 * 31) % 101).reshape(7, 41, 31).astype(name)


def arrays():
    oddities = {"scalar": np.array(2.5), "nothing": np.zeros((3, 0), "f4"), "größe/a.b": np.ones(1)}
    return {name: pattern(name) for name in TYPES} | oddities


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


class Pipe(io.RawIOBase):
    """A file that cannot seek, so that each member's sizes come after its data."""

    def __init__(self, file):
        self.write = file.write


def write_npz():
    # JAX saves its bfloat16 arrays through NumPy, as these.
    more = {"bfloat16": pattern(ml_dtypes.bfloat16), "words": np.array(["ab"])}
    everything = arrays() | more | {"fortran": np.asfortranarray(pattern(">i4"))}
    np.savez("stored", **everything)
    np.savez_compressed("deflated", **everything)
    with Path("streamed.npz").open("wb") as file, zipfile.ZipFile(Pipe(file), "w") as archive:
        for name, array in everything.items():
            archive.writestr(f"{name}.npy", npy_bytes(array), zipfile.ZIP_DEFLATED)
        archive.writestr("README", "not an array")
    # With these limits every size and offset is in the form that a file beyond 4 GB has.
    zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 0
    np.savez("zip64", **everything)


def write_odd_npz():
    np.savez("none")
    np.savez("unnamed", np.ones(2), np.zeros(3))
    np.savez_compressed("zeros", x=np.zeros(1 << 24, "u1"))
    np.savez("small", a=np.arange(6, dtype="u1"), b=np.frombuffer(b"hey" + bytes(5), "<i8"))
    np.savez_compressed("small_deflated", a=np.arange(6, dtype="u1"), b=np.ones(2))
    with zipfile.ZipFile("bzip2.npz", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.npy", npy_bytes(np.ones(2)))
    for name, method in (("claims", zipfile.ZIP_STORED), ("bomb", zipfile.ZIP_DEFLATED)):
        header = io.BytesIO()
        fields = {"descr": "u1", "fortran_order": False, "shape": (2_000_000_000,)}
        np.lib.format.write_array_header_1_0(header, fields)
        with zipfile.ZipFile(f"{name}.npz", "w", method) as archive:
            archive.writestr("a.npy", header.getvalue())
            archive.getinfo("a.npy").file_size += 2_000_000_000
    for name, method in (
        ("overrun", zipfile.ZIP_STORED),
        ("overrun_deflated", zipfile.ZIP_DEFLATED),
    ):
        with zipfile.ZipFile(f"{name}.npz", "w", method) as archive:
            archive.writestr("first", bytes(100_000), zipfile.ZIP_STORED)
            archive.writestr("a.npy", npy_bytes(np.ones(10_000))[:200])
            archive.getinfo("a.npy").file_size = archive.getinfo("a.npy").compress_size = 80_128
    with zipfile.ZipFile("outside.npz", "w") as archive:
        archive.writestr("a.npy", npy_bytes(np.ones(2)))
        archive.getinfo("a.npy").header_offset = 1 << 30


def write_safetensors():
    more = {"bfloat16": pattern(ml_dtypes.bfloat16), "tiny": np.ones(3, ml_dtypes.float8_e4m3fn)}
    safetensors.numpy.save_file(arrays() | more, "all.safetensors", {"format": "np"})
    # Early versions of the package did not pad the header.
    whole = Path("all.safetensors").read_bytes()
    (length,) = struct.unpack("<Q", whole[:8])
    shifted = struct.pack("<Q", length + 1) + whole[8 : 8 + length] + b" " + whole[8 + length :]
    Path("misaligned.safetensors").write_bytes(shifted)


def expect(found, bfloat16):
    expected = arrays() | {"bfloat16": pattern(bfloat16), "lazy": pattern("f4").T + 1}
    assert sorted(found) == sorted(expected)
    for name, array in expected.items():
        np.testing.assert_array_equal(found[name], array, err_msg=name, strict=True)


def read_all():
    for name, method in (("stored", zipfile.ZIP_STORED), ("deflated", zipfile.ZIP_DEFLATED)):
        expect(np.load(f"{name}.npz"), "f4")
        assert {each.compress_type for each in zipfile.ZipFile(f"{name}.npz").filelist} == {method}
    expect(safetensors.numpy.load_file("all.safetensors"), ml_dtypes.bfloat16)
    assert safetensors.safe_open("all.safetensors", "np").metadata() == {"format": "pt"}


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    globals()[sys.argv[1]]()
