"""Real logits: those of distilgpt2 after each of the first 64 tokens of a text.

As a program, this saves them in the `.npy` file that it is given.
"""

import sys

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"
TEXT = (
    "The ferry left the harbour an hour late, and by noon the wind had turned to the north. "
    '"We will not reach the island before dark," the captain said. Nobody on deck answered him. '
    "In 1912, according to the United States Weather Bureau, a storm of the same kind had lasted "
    "for three days, and the town still talked about it."
)


def real_logits():
    tokens = AutoTokenizer.from_pretrained(MODEL)(TEXT, return_tensors="pt").input_ids[:, :64]
    with torch.no_grad():
        return AutoModelForCausalLM.from_pretrained(MODEL)(tokens).logits[0].numpy()


if __name__ == "__main__":
    np.save(sys.argv[1], real_logits())
