// Writing into existing memory: `assign`, `masked`, `store` and `fuse`. Each behaves as if its
// right side were evaluated first, whatever overlaps.
#pragma once

#include <type_traits>
#include <utility>

#include <weft/apply.hpp>

namespace weft {
namespace detail {

/// A tensor or view whose elements can be written through a `D`.
template <class D>
concept writable = expression<D> && requires(std::remove_reference_t<D>& dst) {
  { dst.data() } -> std::same_as<typename std::remove_cvref_t<D>::value_type*>;
};

template <class Target, class Condition>
class Masked;

template <class D>
inline constexpr bool is_masked = false;
template <class Target, class Condition>
inline constexpr bool is_masked<Masked<Target, Condition>> = true;

/// What a user may try to assign to. `can_assign` says what is wrong with it, if anything.
template <class D>
concept destination = expression<D> || is_masked<std::remove_cvref_t<D>>;

/// Whether an `E` can be assigned to a `D`; if not, this gives the one compile error.
template <destination D, value E>
constexpr bool can_assign() {
  using To = typename std::remove_cvref_t<D>::shape_type;
  constexpr bool is_writable = writable<D> || is_masked<std::remove_cvref_t<D>>;
  static_assert(
      is_writable,
      "weft: the destination is read-only (const, or a lazy expression); write to a copy from "
      "eval(), or view data that is not const");
  if constexpr (is_writable) {
    static_assert(broadcasts_to<shape_t<E>, To>,
                  "weft: cannot broadcast the first shape to the second, the destination's");
  }
  return is_writable && broadcasts_to<shape_t<E>, To>;
}

/// The tree of a value that is to be stored as `T`.
template <element T, value E>
decltype(auto) source_node(const E& e) {
  if constexpr (scalar<E>) {
    return operand_as<T>(e, "assignment");
  } else {
    return node_of(e);
  }
}

/// A statement that has not run: the result of `store`.
template <tree_node Target, tree_node Source>
struct [[nodiscard]] Store {
  Target target;
  Source source;
};

template <class S>
inline constexpr bool is_store = false;
template <tree_node Target, tree_node Source>
inline constexpr bool is_store<Store<Target, Source>> = true;

template <class S>
concept any_store = is_store<S>;

/// Where the destinations of some stores are.
template <any_store... Stores>
inline constexpr Residence target_residence =
    joint_residence({decltype(Stores::target)::residence...});

/// Whether `X` can run all of `Stores`; if not, this gives the one compile error.
template <any_executor X, any_store... Stores>
constexpr bool can_fuse() {
  return can_run<X, decltype(Stores::target)::residence...,
                 decltype(Stores::source)::residence...>();
}

/// The tensor or view behind a destination.
template <destination D>
const auto& current_values(const D& dst) {
  if constexpr (is_masked<D>) {
    return dst.target_;
  } else {
    return dst;
  }
}

/// The executor for writing to a `D`, unless one is named.
template <destination D>
using writer_t =
    executor_for_t<residence_of<std::remove_cvref_t<decltype(current_values(std::declval<D>()))>>>;

/// The tree that is stored when `e` is assigned to `dst`.
template <destination D, value E>
WEFT_HOST_INLINE decltype(auto) next_values(const D& dst, const E& e) {
  using T = typename D::value_type;
  const auto& target = node_of(current_values(dst));
  if constexpr (expression<E>) {
    check_broadcast_to(e.shape(), target.shape, "assignment");
  }
  if constexpr (is_masked<D>) {
    using Values = std::remove_cvref_t<decltype(operand_as<canonical_t<T>>(e, ""))>;
    return Map<T, StoreWhere, decltype(dst.condition_), Values>(
        {}, dst.condition_, operand_as<canonical_t<T>>(e, "assignment"));
  } else {
    return source_node<T>(e);
  }
}

}  // namespace detail

inline namespace WEFT_PACK_NAMESPACE {

/// Writes `e`, or a scalar, into `dst`, which never changes shape. `e` broadcasts to it and is
/// converted as `cast` does. Throws `ShapeError` if it does not, or if `dst` may overlap itself.
template <detail::destination D, detail::value E, detail::any_executor X = detail::writer_t<D>>
inline void assign(D&& dst, const E& e, const X& executor = {}) {
  if constexpr (detail::can_assign<D, E>()) {
    detail::write_node(detail::node_of(detail::current_values(dst)), detail::next_values(dst, e),
                       executor);
  }
}

/// `assign(dst, e)` as a statement for `fuse` or `explain`; by itself it does nothing.
template <detail::destination D, detail::value E>
[[nodiscard]] auto store(D&& dst, const E& e) {
  if constexpr (detail::can_assign<D, E>()) {
    const auto& target = detail::node_of(detail::current_values(dst));
    using Source = std::remove_cvref_t<decltype(detail::next_values(dst, e))>;
    return detail::Store<std::remove_cvref_t<decltype(target)>, Source>{
        target, detail::next_values(dst, e)};
  } else {
    return detail::Store<detail::Stored<bool, Shape<>>, detail::Scalar<bool>>{};
  }
}

/// The same, taking over an expression that is a temporary.
template <detail::writable D, class Advice, class Node>
  requires detail::broadcasts_to<detail::shape_of_t<Node>,
                                 typename std::remove_cvref_t<D>::shape_type>
[[nodiscard]] inline auto store(D&& dst, detail::Lazy<Advice, Node>&& e) {
  const auto& target = detail::node_of(dst);
  detail::check_broadcast_to(e.shape(), target.shape, "assignment");
  return detail::Store<std::remove_cvref_t<decltype(target)>, Node>{
      target, detail::forwarded_node(std::move(e))};
}

/// The same result as assigning in this order, in one pass over memory where they can share a loop.
template <detail::any_executor X = Cpu, detail::any_store... Stores>
void fuse(const X& executor, const Stores&... stores) {
  if constexpr (detail::can_fuse<X, Stores...>()) detail::run_stores(executor, false, stores...);
}

/// The same, on the default executor.
template <detail::any_store... Stores>
void fuse(const Stores&... stores) {
  fuse(detail::executor_for_t<detail::target_residence<Stores...>>{}, stores...);
}

/// Does not compile: `a = e` has run before `fuse` is called.
template <class... Arguments>
  requires(detail::destination<Arguments> || ...)
void fuse(const Arguments&... /*arguments*/) {
  static_assert(sizeof...(Arguments) == 0,
                "weft: fuse takes store(a, e) for a = e, and store(a, a + e) for a += e");
}

}  // namespace WEFT_PACK_NAMESPACE

namespace detail {

/// The elements of a view where a condition holds: the result of `masked`.
template <class Target, class Condition>
class Masked : public Operand {
 public:
  using value_type = typename Target::value_type;
  using shape_type = typename Target::shape_type;

  Masked(const Target& target, Condition condition)
      : target_(target), condition_(std::move(condition)) {}
  Masked(const Masked&) = default;
  Masked& operator=(const Masked&) = delete;
  ~Masked() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): it writes elements, and rebinds nothing.
  /// Writes `e` where the condition holds.
  template <value E, class = ThisTarget>
  void operator=(const E& e) const {
    weft::assign(*this, e);
  }
  // NOLINTEND(misc-unconventional-assign-operator)

 private:
  template <destination D>
  friend const auto& current_values(const D& dst);
  template <destination D, value E>
  friend decltype(auto) next_values(const D& dst, const E& e);

  Target target_;
  Condition condition_;
};

}  // namespace detail

/// The elements of `dst` where `mask` is true, to assign to: `masked(x, x < 0) = 0`. `mask`
/// broadcasts to `dst`. The other elements may be read, but are never written.
template <expression D, detail::value M>
[[nodiscard]] auto masked(D&& dst, const M& mask) {
  const auto target = detail::wrap_node<true>(detail::node_of(dst));
  if constexpr (detail::can_assign<D, M>()) {
    auto condition = detail::operand_as<bool>(mask, "masked");
    detail::check_broadcast_to(condition.shape, dst.shape(), "masked");
    return detail::Masked(target, std::move(condition));
  } else {
    using T = typename decltype(target)::value_type;
    using Stored = detail::Stored<T, typename decltype(target)::shape_type>;
    return detail::Masked(detail::wrap_node<true>(Stored{}), detail::Scalar<bool>{});
  }
}

}  // namespace weft
