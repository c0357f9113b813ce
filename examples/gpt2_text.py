"""Continues a text with the example gpt2. It needs `pip install tokenizers`."""

import argparse
import subprocess
import sys
from pathlib import Path

from tokenizers import Tokenizer


def main() -> int:
    """Turns the text into tokens, runs the program, and turns its tokens into text."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with model.safetensors and tokenizer.json")
    parser.add_argument("text")
    parser.add_argument("--count", default="40", help="how many tokens to add")
    options = parser.parse_args()
    vocabulary = options.folder / "tokenizer.json"
    if not vocabulary.is_file():
        parser.error(f"there is no {vocabulary}")
    tokenizer = Tokenizer.from_file(str(vocabulary))
    prompt = tokenizer.encode(options.text).ids

    dev = Path(__file__).resolve().parent.parent / "dev"
    command = [str(dev), "example", "gpt2", str(options.folder), options.count]
    given = " ".join(map(str, prompt))
    result = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode == 0:
        print(tokenizer.decode(prompt + [int(word) for word in result.stdout.split()]))
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
