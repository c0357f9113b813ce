// What is checked before a user's function goes to the GPU, where it could not report a fault.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>

#include <weft/kernels/ir/formula.hpp>

namespace weft::detail::cuda {

/// The most alignment that the data of a user's function can have in a kernel's argument.
inline constexpr std::size_t argument_alignment = 16;

/// Runs a user's function on the host, and throws what a kernel could not.
using Trial = void (*)(const void* operation);

/// Whether the type shows that an object is, or holds, a pointer to a function or a `std::ref`. The
/// adapters of <functional> name what they hold in their template arguments.
template <class T>
inline constexpr bool holds_host_address =
    std::is_pointer_v<T> && std::is_function_v<std::remove_pointer_t<T>>;
template <class T>
inline constexpr bool holds_host_address<std::reference_wrapper<T>> = true;
template <template <class...> class Adapter, class... Parts>
inline constexpr bool holds_host_address<Adapter<Parts...>> =
    !std::is_empty_v<Adapter<Parts...>> && (holds_host_address<Parts> || ...);
// This is how `std::bind` lists them.
template <class Callee, class... Bound>
inline constexpr bool holds_host_address<Callee(Bound...)> =
    (holds_host_address<Callee> || ... || holds_host_address<Bound>);

/// The operation of `Formula` that holds a user's function; a bare `Op` if there is none. Its
/// address is the formula's first constant, so only first arguments lead to it.
template <class Formula>
struct UserOperation : std::type_identity<Op<Domain::values>> {};
template <element T, class Operation, class First, class... Rest>
struct UserOperation<Apply<T, Operation, First, Rest...>>
    : std::conditional_t<stateful<Operation>, std::type_identity<Operation>, UserOperation<First>> {
};

template <class Operation>
void try_on_host(const void* operation) {
  static_cast<const Operation*>(operation)->function.try_on_ones();
}

/// Refuses an `Operation` that cannot run on the GPU, and gives its trial, if it needs one.
template <class Operation>
constexpr Trial checked_trial() {
  static_assert(!holds_host_address<Operation>,
                "weft: a GPU cannot call a host's function pointer or std::ref; pass a lambda: "
                "[] __host__ __device__(float v) { return f(v); }");
  static_assert(alignof(Operation) <= argument_alignment,
                "weft: a function for the GPU cannot be aligned to more than 16 bytes");
  if constexpr (requires(const Operation* operation) { operation->function.try_on_ones(); }) {
    return &try_on_host<Operation>;
  } else {
    return nullptr;
  }
}

}  // namespace weft::detail::cuda
