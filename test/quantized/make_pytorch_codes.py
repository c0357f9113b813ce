"""Prints pytorch_codes.txt: checksums of the codes that PyTorch gives for the tests' inputs.

Usage: python make_pytorch_codes.py > pytorch_codes.txt. The tests read that file, and so need no
PyTorch. A line has an operation, a type, the CRC-32 of the codes, and the scales and zero points.
"""

import zlib

import numpy as np
import torch
import torch.ao.quantization.fx._decomposed  # Registers the operators of `quantized_decomposed`.

TYPES = {"uint8": torch.uint8, "int8": torch.int8}

# Scales and zero points for uint8; those for int8 lie 128 lower.
PRODUCTS = [
    [(0.02, 120), (0.03, 100), (0.05, 128)],
    [(1.0, 0), (1.0, 0), (256.0, 0)],
    [(0.5, 127), (0.25, 129), (4.0, 101)],
    [(0.1, 255), (0.3, 0), (7.7, 254)],
    [(0.0039, 3), (0.0123, 251), (0.011, 200)],
    [(1.0, 128), (1.0, 128), (0.3, 77)],
]
TIES = [(0.5, 131), (0.3, 0), (0.1, 128), (0.0039, 255), (7.0, 77), (1e-10, 10), (3e20, 200)]


def all_pairs(name, parameters):
    """The product of each code, down the rows, with each code, along them."""
    codes = np.arange(256, dtype=np.uint8).view(name)
    grids = np.meshgrid(codes, codes, indexing="ij")
    a, b = (
        torch._make_per_tensor_quantized_tensor(torch.from_numpy(grid), *own)
        for grid, own in zip(grids, parameters[:2], strict=True)
    )
    return torch.ops.quantized.mul(a, b, *parameters[2]).int_repr()


def around_ties(name, parameters):
    """For each tie from -299.5 to 299.5 steps, the five nearest floats."""
    ((scale, zero),) = parameters
    ties = (np.arange(-300, 300, dtype=np.float32) + np.float32(0.5)) * np.float32(scale)
    values = (ties.view(np.int32)[:, None] + np.arange(-2, 3, dtype=np.int32)).view(np.float32)
    # Not `torch.quantize_per_tensor`, which on x86 adds the zero point before it rounds.
    limits = np.iinfo(name)
    arguments = torch.from_numpy(values), scale, zero, limits.min, limits.max
    codes = torch.ops.quantized_decomposed.quantize_per_tensor(*arguments, TYPES[name])
    faked = torch.fake_quantize_per_tensor_affine(*arguments)
    assert torch.equal(faked, (codes.float() - zero) * scale)
    return codes


def print_line(operation, compute, name, unsigned_parameters):
    shift = int(np.iinfo(name).min)
    parameters = [(float(np.float32(scale)), zero + shift) for scale, zero in unsigned_parameters]
    checksum = zlib.crc32(compute(name, parameters).numpy().tobytes())
    print(operation, name, checksum, *(f"{scale:.9g} {zero}" for scale, zero in parameters))


def main():
    print(f"# Made by make_pytorch_codes.py with PyTorch {torch.__version__}")
    for name in TYPES:
        for parameters in PRODUCTS:
            print_line("qmul", all_pairs, name, parameters)
        for pair in TIES:
            print_line("quantize", around_ties, name, [pair])


if __name__ == "__main__":
    main()
