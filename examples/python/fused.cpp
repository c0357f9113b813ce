// A Python module that runs fused kernels on NumPy and PyTorch arrays, and copies none of them.
#include <algorithm>
#include <initializer_list>
#include <stdexcept>

#include <weft/nanobind.hpp>
#include <weft/weft.hpp>

namespace nb = nanobind;
using namespace nb::literals;
using weft::dyn;

namespace {

template <class T, int Rank>
using Array = nb::ndarray<T, nb::ndim<Rank>, nb::device::cpu>;

/// The memory of `object`. It is never converted, since the writes to a copy would be lost.
template <class T, int Rank>
Array<T, Rank> array_of(nb::handle object, const char* complaint) {
  Array<T, Rank> array;
  if (!nb::try_cast(object, array, /*convert=*/false)) throw nb::type_error(complaint);
  return array;
}

/// Does what PyTorch's own functions with `out=` do, since autograd cannot see a write to memory.
/// It refuses operands that need a gradient, and makes `backward` raise if `out` was saved for it.
void tell_autograd(std::initializer_list<nb::handle> operands, nb::handle out) {
  const nb::object torch = nb::module_::import_("sys").attr("modules").attr("get")("torch");
  if (torch.is_none()) return;
  const auto needs_gradient = [&](nb::handle operand) {
    return nb::isinstance(operand, torch.attr("Tensor")) &&
           nb::cast<bool>(operand.attr("requires_grad"));
  };
  if (nb::cast<bool>(torch.attr("is_grad_enabled")()) &&
      std::ranges::any_of(operands, needs_gradient)) {
    throw std::runtime_error(
        "an in-place operation of this module has no gradient, but an argument requires one; "
        "detach it, or use torch.no_grad()");
  }
  if (nb::isinstance(out, torch.attr("Tensor"))) {
    torch.attr("autograd").attr("graph").attr("increment_version")(out);
  }
}

void bias_gelu(nb::handle x, nb::handle bias, nb::handle out) {
  const auto input = array_of<const float, 2>(x, "x must be a float32 matrix on the CPU");
  const auto offsets = array_of<const float, 1>(bias, "bias must be a float32 vector on the CPU");
  const auto result = array_of<float, 2>(out, "out must be a writable float32 matrix on the CPU");
  tell_autograd({x, bias, out}, out);
  const nb::gil_scoped_release unlocked;
  weft::view<float, dyn, dyn>(result) =
      gelu(weft::view<const float, dyn, dyn>(input) + weft::view<const float, dyn>(offsets));
}

/// The result stays in weft's buffer.
auto row_norms(const Array<const float, 2>& x) {
  weft::Tensor<float, dyn> norms;
  {
    const nb::gil_scoped_release unlocked;
    norms = sqrt(sum(square(weft::view<const float, dyn, dyn>(x)), weft::axis<-1>));
  }
  return weft::to_ndarray(norms);
}

}  // namespace

NB_MODULE(fused, module) {  // NOLINT(performance-unnecessary-value-param)
  // weft's other errors become RuntimeError.
  const nb::exception<weft::ShapeError> shape_error(module, "ShapeError", PyExc_ValueError);

  module.def("bias_gelu", &bias_gelu, "x"_a, "bias"_a, "out"_a,
             "Writes gelu(x + bias) to out, which may be x.");
  // Without noconvert(), an array of another type would be copied.
  module.def("row_norms", &row_norms, "x"_a.noconvert(), "The length of each row of x.");
}
