// The module of exchange_test.py: DLPack's capsules, nanobind's arrays and files, through weft and
// back.
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <nanobind/nanobind.h>

#include <weft/dlpack.hpp>
#include <weft/nanobind.hpp>
#include <weft/npy.hpp>
#include <weft/npz.hpp>
#include <weft/safetensors.hpp>
#include <weft/weft.hpp>

namespace nb = nanobind;

namespace weft::test {
namespace {

template <class Managed>
constexpr bool is_versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;
template <class Managed>
constexpr const char* fresh_name = is_versioned<Managed> ? "dltensor_versioned" : "dltensor";
template <class Managed>
constexpr const char* used_name =
    is_versioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";

/// Renaming a capsule tells its destructor that the tensor has a new owner.
template <class Managed>
Managed* take(nb::handle capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), fresh_name<Managed>));
  if (managed == nullptr) throw nb::python_error();
  PyCapsule_SetName(capsule.ptr(), used_name<Managed>);
  return managed;
}

template <class Managed>
nb::object give(Managed* managed) {
  return nb::steal(PyCapsule_New(managed, fresh_name<Managed>, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, fresh_name<Managed>) == 0) return;
    auto* unused = take<Managed>(capsule);
    unused->deleter(unused);
  }));
}

template <class T, index_t... Extents>
nb::object pass(nb::handle capsule) {
  return give(to_dlpack(from_dlpack<T, Extents...>(take<DLManagedTensorVersioned>(capsule))));
}

/// A new tensor with the transpose, which shows how weft reads the elements.
template <element T>
nb::object transposed(nb::handle capsule) {
  const auto x = from_dlpack<const T, dyn, dyn>(take<DLManagedTensorVersioned>(capsule));
  const auto [rows, columns] = x.shape();
  auto result = empty<T>(columns, rows);
  for (index_t i = 0; i != x.size(); ++i) result.data()[i] = x(i % rows, i / rows);
  return give(to_dlpack(result));
}

template <element T>
void define_type(nb::module_& module, const std::string& name) {
  module.def(("again_" + name).c_str(), [](const nb::ndarray<>& array) {
    return to_ndarray<nb::pytorch>(view<T, dyn, 3, dyn>(array));
  });
  module.def(("transposed_" + name).c_str(), &transposed<T>);
}

nb::object pass_unversioned(nb::handle capsule) {
  const auto x = from_dlpack<float, dyn, dyn>(take<DLManagedTensor>(capsule));
  return give(to_dlpack<DLManagedTensor>(x));
}

nb::object as_floats(nb::handle capsule) {
  const auto x = from_dlpack<const bool, dyn>(take<DLManagedTensorVersioned>(capsule));
  return give(to_dlpack(eval(cast<float>(x))));
}

nb::object load(const char* path) { return give(to_dlpack(load_npy<float, dyn, dyn>(path))); }

void save(const char* path, nb::handle capsule) {
  save_npy(path, from_dlpack<const bfloat16, dyn, dyn>(take<DLManagedTensorVersioned>(capsule)));
}

void define(nb::module_& module) {
  define_type<bool>(module, "bool");
  define_type<std::int8_t>(module, "int8");
  define_type<std::int16_t>(module, "int16");
  define_type<std::int32_t>(module, "int32");
  define_type<std::int64_t>(module, "int64");
  define_type<std::uint8_t>(module, "uint8");
  define_type<std::uint16_t>(module, "uint16");
  define_type<std::uint32_t>(module, "uint32");
  define_type<std::uint64_t>(module, "uint64");
  define_type<float16>(module, "float16");
  define_type<bfloat16>(module, "bfloat16");
  define_type<float>(module, "float32");
  define_type<double>(module, "float64");
  module.def("pass_matrix", &pass<float, dyn, dyn>);
  module.def("pass_const_matrix", &pass<const float, dyn, dyn>);
  module.def("pass_scalar", &pass<float>);
  module.def("pass_unversioned", &pass_unversioned);
  module.def("as_floats", &as_floats);
  module.def("halved", [](const nb::ndarray<const float16>& array) {
    return to_ndarray(view<const float16, dyn>(array) / 2);
  });
  module.def("const_scalar", [](const nb::ndarray<nb::ro>& array) {
    return to_ndarray(view<const double>(array));
  });
  module.def("weights_in_npz", [](const char* path) {
    return to_ndarray(cast<float>(Npz(path).load<bfloat16, dyn, dyn>("w")));
  });
  module.def("weights_in_safetensors", [](const char* path) {
    return to_ndarray(cast<float>(Safetensors(path).view<bfloat16, dyn, dyn>("w")));
  });
  module.def("load", &load);
  module.def("save_bfloat16", &save);
}

}  // namespace
}  // namespace weft::test

NB_MODULE(exchange, module) {  // NOLINT(performance-unnecessary-value-param)
  weft::test::define(module);
}
