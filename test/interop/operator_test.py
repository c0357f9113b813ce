"""The PyTorch operators of examples/pytorch."""

import unittest

import torch
from torch.autograd import forward_ad
from torch.testing import assert_close
from weft_ops import bias_gelu, bias_gelu_


def reference(x, bias):
    return torch.nn.functional.gelu(x.double() + bias.double(), approximate="tanh").to(x.dtype)


def operands(dtype=torch.float32):
    torch.manual_seed(0)
    for x in (torch.randn(700, 301), torch.randn(301, 50).T[::2], torch.randn(0, 301)):
        yield x.to(dtype), torch.randn(602).to(dtype)[::2]


class Operators(unittest.TestCase):
    def test_values(self):
        for dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16):
            for x, bias in operands(dtype):
                expected = reference(x, bias)
                assert_close(bias_gelu(x, bias), expected)
                bias_gelu_(x, bias)
                assert_close(x, expected)

    def test_opcheck(self):
        for x, bias in operands():
            torch.library.opcheck(bias_gelu_, (x, bias))
            torch.library.opcheck(bias_gelu, (x.requires_grad_(), bias.requires_grad_()))

    def test_the_gradient(self):
        given = [
            torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((3, 5), 5)
        ]
        self.assertTrue(torch.autograd.gradcheck(bias_gelu, given))

    def test_the_gradients_in_each_type_and_layout(self):
        for dtype in (torch.float32, torch.float64, torch.float16, torch.bfloat16):
            for x, bias in [
                *operands(dtype),
                (torch.randn(9, 5).to(dtype), torch.ones(1).to(dtype)),
            ]:
                given = x.requires_grad_(), bias.requires_grad_()
                for seed in (torch.randn(x.shape).to(dtype), x.new_ones(()).expand(x.shape)):
                    by_x, by_bias = torch.autograd.grad(bias_gelu(*given), given, seed)
                    expected = torch.autograd.grad(reference(*given), given, seed)
                    assert_close(by_x, expected[0])
                    assert_close(by_bias / 30, expected[1] / 30)

    def test_a_second_derivative_is_refused(self):
        x = torch.ones(2, 3, requires_grad=True)
        (slope,) = torch.autograd.grad(bias_gelu(x, torch.ones(3)).sum(), x, create_graph=True)
        with self.assertRaisesRegex(RuntimeError, "no second derivative"):
            (slope * x).sum().backward()

    def test_torch_compile_takes_both_without_a_break(self):
        def both(x, bias):
            y = bias_gelu(x * 2, bias)
            bias_gelu_(y, bias)
            bias_gelu_(x, bias)
            return y + 1

        compiled = torch.compile(both, fullgraph=True)
        for x, bias in operands():
            expected = reference(reference(x * 2, bias), bias) + 1, reference(x, bias)
            assert_close((compiled(x, bias), x), expected)

    def test_backward_notices_a_write_to_a_saved_tensor(self):
        weights, x = torch.ones(2, 3, requires_grad=True), torch.ones(2, 3)
        loss = (weights * x).sum()
        bias_gelu_(x[1:], torch.ones(3))
        with self.assertRaisesRegex(RuntimeError, "modified by an inplace operation"):
            loss.backward()

    def test_in_place_refuses_an_argument_that_needs_a_gradient(self):
        x, bias = torch.ones(2, 3), torch.ones(3, requires_grad=True)
        with self.assertRaisesRegex(RuntimeError, "has no gradient"):
            bias_gelu_(x, bias)
        with torch.inference_mode():
            bias_gelu_(x, bias)
        assert_close(x, reference(torch.ones(2, 3), bias))

    def test_forward_mode_is_refused(self):
        with forward_ad.dual_level():
            x = forward_ad.make_dual(torch.ones(2, 3), torch.ones(2, 3))
            for operator in (bias_gelu, bias_gelu_):
                with self.assertRaisesRegex(RuntimeError, "forward mode"):
                    operator(x, torch.ones(3))

    def test_bad_operands_are_refused(self):
        x = torch.ones(2, 3)
        for given, cause in (
            ((x, torch.ones(4)), "cannot broadcast"),
            ((x, torch.ones(3).double()), "holds float64"),
            ((x.int(), torch.ones(3)), "must be floating"),
            ((x[0], torch.ones(3)), "rank 1"),
        ):
            with self.assertRaisesRegex((RuntimeError, TypeError), cause):
                bias_gelu(*given)
