"""Runs the demo, whose path is the first argument, on files that NumPy saved."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

DEMO = Path(sys.argv.pop(1)).resolve()


def pixels(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


class Demo(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "my images.npy"

    def run_demo(self):
        command = [DEMO, self.file.name]
        return subprocess.run(command, cwd=self.file.parent, capture_output=True, text=True)

    def assert_normalises(self, batch):
        np.save(self.file, batch)
        result = self.run_demo()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(f"All {batch.size} values equal", result.stdout)
        self.assertRegex(result.stdout, r"fused +[\d.]+ ms\nop by op +[\d.]+ ms")

    def assert_refused(self, cause):
        result = self.run_demo()
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertRegex(result.stderr, rf"\Ademo: .*{self.file.name}.*{cause}.*\n\Z")

    def test_any_number_of_channels(self):
        for channels in (1, 2, 3, 4, 13, 200):
            with self.subTest(channels=channels):
                self.assert_normalises(pixels(3, 17, 31, channels))

    def test_fortran_order(self):
        self.assert_normalises(np.asfortranarray(pixels(2, 5, 7, 3)))

    def test_constant_channels(self):
        self.assert_normalises(np.full((2, 4, 4, 4), 255, np.uint8))
        self.assert_normalises(pixels(1, 1, 1, 1))

    def test_other_arrays(self):
        for array, cause in [
            (np.zeros((1, 2, 2, 3), np.float32), "float32"),
            (pixels(4, 4, 3), r"\(4, 4, 3\)"),
            (pixels(0, 4, 4, 3), "no pixels"),
            (pixels(2, 4, 4, 0), "no pixels"),
            (np.array([None]), "Python objects"),
        ]:
            with self.subTest(cause=cause):
                np.save(self.file, array)
                self.assert_refused(cause)

    def test_missing_file(self):
        self.assert_refused("No such file")

    def test_foreign_file(self):
        self.file.write_bytes(b"\x89PNG\r\n\x1a\n")
        self.assert_refused("not a .npy file")

    def test_cut_file(self):
        np.save(self.file, pixels(2, 8, 8, 3))
        self.file.write_bytes(self.file.read_bytes()[:-1])
        self.assert_refused("cut short")


if __name__ == "__main__":
    unittest.main()
