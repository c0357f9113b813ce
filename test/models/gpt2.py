"""Compares the example gpt2 with transformers, in logits and in speed: `gpt2.py WEFT_GPT2`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from logits import MODEL, TEXT
from transformers import AutoModelForCausalLM, AutoTokenizer, TopPLogitsWarper

COUNT = 64
TEMPERATURE, TOP_P = 0.8, 0.9


def by_weft(program, prompt, threads):
    """Gives the tokens that it draws, their logits, and the tokens a second."""
    folder = Path(hf_hub_download(MODEL, "model.safetensors")).parent
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        result = subprocess.run(
            [program, folder, str(COUNT), file.name],
            input=" ".join(map(str, prompt)),
            env=os.environ | {"OMP_NUM_THREADS": str(threads)},
            capture_output=True,
            text=True,
            check=True,
        )
        tokens = [int(word) for word in result.stdout.split()]
        return tokens, np.load(file.name), float(result.stderr.split()[0])


def speed_of_torch(model, prompt, threads):
    """Tokens a second after the prompt, with a key-value cache and the same sampling."""
    torch.set_num_threads(threads)
    output = model(torch.tensor([prompt]))
    start = time.perf_counter()
    for _ in range(COUNT - 1):
        kept = TopPLogitsWarper(TOP_P)(None, output.logits[:, -1] / TEMPERATURE)
        token = torch.multinomial(kept.softmax(-1), 1)
        output = model(token, past_key_values=output.past_key_values)
    return (COUNT - 1) / (time.perf_counter() - start)


def check_logits(program, model, prompt):
    tokens, logits, _ = by_weft(program, prompt, 2)
    expected = model(torch.tensor([prompt + tokens[:-1]])).logits[0, -COUNT:]
    error = np.abs(logits - expected.numpy()).max()
    print(f"after a prompt of {len(prompt)}, the logits of {COUNT} tokens are within {error:.1e}")
    assert error < 1e-3
    kept = TopPLogitsWarper(TOP_P + 1e-3)(None, expected / TEMPERATURE)
    assert kept[range(COUNT), tokens].isfinite().all()


@torch.inference_mode()
def main(program):
    model = AutoModelForCausalLM.from_pretrained(MODEL)
    text = AutoTokenizer.from_pretrained(MODEL)(TEXT).input_ids
    for prompt in (text[:1], text, (text * 20)[: 1025 - COUNT]):
        check_logits(program, model, prompt)
    for threads in (1, 2):
        rounds = [
            (by_weft(program, text, threads)[2], speed_of_torch(model, text, threads))
            for _ in range(5)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"threads: {threads}; tokens a second: weft {ours:.0f}, eager PyTorch {theirs:.0f}")


if __name__ == "__main__":
    main(sys.argv[1])
