"""<weft/nanobind.hpp>, and the archives that JAX and PyTorch write."""

import gc
import tempfile
import unittest
import weakref

import exchange
import jax.numpy as jnp
import numpy as np
import safetensors.flax
import safetensors.torch
import torch
from numpy.testing import assert_array_equal

TYPES = ["bool", "float16", "bfloat16", "float32", "float64"]
TYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


class Arrays(unittest.TestCase):
    def test_every_type_passes_both_ways_with_its_strides(self):
        for name in TYPES:
            x = torch.arange(60).reshape(3, 4, 5).to(getattr(torch, name)).permute(2, 0, 1)[1::2]
            back = getattr(exchange, f"again_{name}")(x)
            self.assertEqual((back.dtype, back.stride()), (x.dtype, x.stride()))
            self.assertEqual(back.data_ptr(), x.data_ptr())

    def test_a_lazy_result_is_evaluated(self):
        x = np.arange(3000, dtype="float16")[::-3]
        assert_array_equal(exchange.halved(x), x / 2, strict=True)
        self.assertEqual(exchange.halved(x[:0]).shape, (0,))

    def test_a_const_view_is_read_only_and_keeps_its_array_alive(self):
        x = np.array(2.5)
        watched, back = weakref.ref(x), exchange.const_scalar(x)
        del x
        self.assertEqual((back, back.flags.writeable), (2.5, False))
        self.assertIsNotNone(watched())
        del back
        gc.collect()
        self.assertIsNone(watched())

    def test_an_array_that_does_not_fit_is_refused(self):
        x = np.zeros((2, 3, 4), "float32")
        for bad, cause in (
            (x.astype("int32"), "holds int32, not float32"),
            (x[0], "rank 2"),
            (x[:, :2], r"not \(dyn, 3, dyn\)"),
            (x[::-1], "negative strides"),
        ):
            # Once `fused` is loaded, a ShapeError is a ValueError in every module.
            with self.assertRaisesRegex((RuntimeError, ValueError), cause):
                exchange.again_float32(bad)


class Archives(unittest.TestCase):
    def test_files_of_jax_and_pytorch_load(self):
        expected = np.arange(12, dtype="float32").reshape(3, 4)
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/w.npz"
            jnp.savez(path, w=jnp.asarray(expected, jnp.bfloat16))
            assert_array_equal(exchange.weights_in_npz(path), expected)
            safetensors.flax.save_file({"w": jnp.asarray(expected, jnp.bfloat16)}, path)
            assert_array_equal(exchange.weights_in_safetensors(path), expected)
            safetensors.torch.save_file({"w": torch.tensor(expected).bfloat16()}, path)
            assert_array_equal(exchange.weights_in_safetensors(path), expected)
