// The rows of the operation tables. A row compiles one kernel for each list of operand types, on
// strided views of rank 3; shapes, layouts and values are data for the driver.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

#include "model.hpp"

namespace weft::test {

using I8 = std::int8_t;
using I16 = std::int16_t;
using I32 = std::int32_t;
using I64 = std::int64_t;
using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

template <class... T>
struct Types {};

using Integers = Types<I32, I8, I16, I64, U8, U16, U32, U64>;
using Bits = Types<I32, I8, I16, I64, U8, U16, U32, U64, bool>;
using Floats = Types<float, double>;
using Numbers = Types<float, double, I8, I16, I32, I64, U8, U16, U32, U64>;
using Elements = Types<float, double, I8, I16, I32, I64, U8, U16, U32, U64, bool>;

/// In a list of operand types, a C++ scalar instead of a tensor.
template <element T>
struct Plain {};

struct OperandKind {
  Type type;
  bool is_scalar;
};

template <class T>
struct OperandFor {
  static constexpr OperandKind kind{type_of<T>, false};
  static auto from(const Array& array) { return array.view<T, 3>(); }
};

template <element T>
struct OperandFor<Plain<T>> {
  static constexpr OperandKind kind{type_of<T>, true};
  [[gnu::noinline]] static T from(const Array& array) { return static_cast<T>(array.read()[0]); }
};

/// An operation on one list of operand types.
struct Instance {
  std::span<const OperandKind> operands;
  Type result;
  void (*run)(const Array& out, const Array* in);
};

template <class Operation, class... In>
class InstanceFor {
  using Result =
      typename decltype(Operation{}(OperandFor<In>::from(std::declval<Array>())...))::value_type;

  template <std::size_t... I>
  static void run(const Array& out, const Array* in) {
    assign(out.view<Result, 3>(), Operation{}(OperandFor<In>::from(in[I])...));
  }

  template <std::size_t... I>
  static constexpr auto runner(std::index_sequence<I...> /*operands*/) {
    return &run<I...>;
  }

  static constexpr std::array kinds{OperandFor<In>::kind...};

 public:
  static constexpr Instance value{kinds, type_of<Result>, runner(std::index_sequence_for<In...>{})};
};

/// Compares each instance with the model: on all combinations of edge values, and on random values
/// in every broadcast pattern. The first one also runs at a size that takes several threads.
void check_instances(const char* name, const Model& model, std::initializer_list<Instance> list);

/// `operation` on operands of the types `In...`.
template <class... In, class Operation>
void check_one(const char* name, Operation /*operation*/, const Model& model) {
  check_instances(name, model, {InstanceFor<Operation, In...>::value});
}

/// A function of one tensor, for each of the types.
template <class... T, class Operation>
void check_unary(const char* name, Types<T...> /*types*/, Operation /*operation*/,
                 const Model& model) {
  check_instances(name, model, {InstanceFor<Operation, T>::value...});
}

/// A function of two tensors, for each of the types; and for the type `S` with a scalar on either
/// side. Rows differ in `S`, so that together they cover every type at a third of the cost.
template <class S, class... T, class Operation>
void check_binary(const char* name, Types<T...> /*types*/, Operation /*operation*/,
                  const Model& model) {
  check_instances(
      name, model,
      {InstanceFor<Operation, T, T>::value..., InstanceFor<Operation, S, Plain<S>>::value,
       InstanceFor<Operation, Plain<S>, S>::value});
}

/// The model of an operation that has one formula for integers and floats.
template <class Function>
Model for_numbers(Function function) {
  return {.integers = function, .floats = function};
}

/// The same for one that gives a bool.
template <class Function>
Model predicate(Function function) {
  return {.integers = function, .floats = function, .gives_bool = true};
}

/// The low 64 bits of a product, which may not fit a `Wide`.
inline Wide wrapping_product(Wide a, Wide b) {
  const U64 low_bits = static_cast<U64>(a) * static_cast<U64>(b);
  return low_bits;
}

/// The smaller one, where NaN propagates and -0 is below +0.
template <class T>
T lesser(T a, T b) {
  if constexpr (std::floating_point<T>) {
    if (std::isnan(a) || (a == b && std::signbit(a))) return a;
  }
  return a < b ? a : b;
}

template <class T>
T greater(T a, T b) {
  return -lesser<T>(-a, -b);
}

}  // namespace weft::test
