"""Compares weft's truncations with Hugging Face's processors: `truncation.py WEFT_TRUNCATE`."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers
from logits import real_logits

EVERY = 10**6
# Temperature, k, p and min-p.
SETTINGS = [
    *[(1, k, 1, 0) for k in (1, 50, 5000)],
    *[(t, EVERY, p, 0) for t in (0.8, 1.5) for p in (0, 0.5, 0.9, 0.999)],
    *[(1, EVERY, 1, least) for least in (1e-4, 0.05, 1)],
    (0.8, 50, 0.9, 0),
    (1.2, 1000, 0.95, 0.02),
]


def kinds_of_rows():
    real, random = real_logits(), np.random.default_rng(1)
    masked = np.where(random.random(real.shape) < 0.001, real, -np.inf)
    flat = random.normal(0, 0.01, (8, real.shape[1]))
    return {"real": real, "peaked": real * 20, "masked": masked, "flat": flat, "equal": flat * 0}


def by_transformers(z, temperature, k, p, least):
    """In double after the division, so that its running sum blurs no boundary."""
    scores = (torch.from_numpy(z) / temperature).double()
    scores = transformers.TopKLogitsWarper(k)(None, scores)
    if p < 1:
        tops = transformers.TopPLogitsWarper(p)(None, scores)
        # It cuts a run of equal logits anywhere, where weft keeps them all.
        last = tops.masked_fill(tops.isinf(), torch.inf).amin(-1, keepdim=True)
        scores = scores.masked_fill(scores < last, -torch.inf)
    return transformers.MinPLogitsWarper(least)(None, scores).float().numpy()


def by_weft(program, z, settings):
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(given, z)
        subprocess.run([program, given, result, *map(str, settings)], check=True)
        return np.load(result)


def check(program, z, settings):
    """Gives how many rows differ, as only rounding at the boundary may make them."""
    temperature, k, p, least = settings
    kept = by_weft(program, z, settings)
    differs = np.any(kept != by_transformers(z, *settings), -1)
    if differs.any():
        margin = 1e-6 if p < 1 else 0
        fewer = by_transformers(z, temperature, k, max(p - margin, 0), min(least * (1 + 1e-6), 1))
        more = by_transformers(z, temperature, k, p + margin, least * (1 - 1e-6))
        assert np.all((fewer <= kept) & (kept <= more)), settings
    return differs.sum()


def main():
    for name, rows in kinds_of_rows().items():
        differing = sum(check(sys.argv[1], rows.astype(np.float32), each) for each in SETTINGS)
        print(f"{name}: {len(rows) * len(SETTINGS)} rows, {differing} differ at the boundary")


if __name__ == "__main__":
    main()
