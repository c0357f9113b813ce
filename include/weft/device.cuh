// Tensors and views on a GPU. Programs include <weft/cuda.cuh>, which adds the part that needs
// nvcc.
#pragma once

#include <concepts>
#include <type_traits>

#include <weft/weft.hpp>
// These come after it, so that a compile error in a node shows a short chain of includes.
#include <weft/engine/cuda/execute.cuh>
#include <weft/engine/cuda/passes/matmul.cuh>
#include <weft/engine/cuda/passes/scan.cuh>
#include <weft/engine/cuda/passes/sort.cuh>
#include <weft/engine/cuda/passes/truncation.cuh>
#include <weft/engine/cuda/scatter.cuh>
#include <weft/engine/cuda_routes.cuh>
#include <weft/engine/line_sources.hpp>

namespace weft {
namespace detail {

template <>
struct Backend<Cuda> {
  static constexpr Residence residence = Residence::device;

  static Buffer allocate(index_t bytes, const Cuda& executor) {
    cuda::require_same_toolkit();
    return cuda::allocate(bytes, executor);
  }

  template <class... Stores>
  WEFT_HIDDEN static void run(const Cuda& executor, bool is_fresh, const Stores&... stores) {
    const auto evaluate = [&]<tree_node N>(const N& source, bool is_wanted) {
      return is_wanted ? evaluated(source, executor) : unallocated(source);
    };
    if constexpr (sizeof...(Stores) != 0) {
      cuda::require_same_toolkit();
      with_stored_lines(
          evaluate,
          [&]<class... Own>(const Own&... own) {
            cuda::Routes<Own...>::run(executor, is_fresh, own...);
          },
          stores...);
    }
  }

  template <class... Stores>
  static Plan explain(const Cuda& executor, bool is_fresh, const Stores&... stores) {
    Plan earlier;
    const auto note = [&]<tree_node N>(const N& source, bool is_wanted) {
      auto lines = unallocated(source);
      if (is_wanted) {
        earlier =
            joined(earlier, explain(executor, true, StoreOf<decltype(lines), N>{lines, source}));
        earlier.scratch_bytes += byte_count(lines.shape.extents(), sizeof(*lines.data));
      }
      return lines;
    };
    return with_stored_lines(
        note,
        [&]<class... Own>(const Own&... own) {
          return joined(earlier, cuda::Routes<Own...>::explain(executor, is_fresh, own...));
        },
        stores...);
  }

  /// Runs one statement by the planner, which spares the compiler a nest.
  template <tree_node Target, tree_node Source>
  WEFT_HIDDEN static void plan(const Target& target, const Source& source, const Cuda& executor,
                               bool is_fresh) {
    const Assignment assignment = assignment_of(target, source, is_fresh);
    using Needs = cuda::StatementNeeds<Statement<typename Target::value_type, Source>>;
    cuda::execute({&assignment, 1}, executor, cuda::kernel_with(typename Needs::type{}));
  }

  /// One element, for which it waits.
  template <element T>
  static T read(const T* from, const Cuda& executor) {
    T value{};
    cuda::transfer(&value, from, sizeof value, executor);
    return value;
  }

  /// Queues a scatter of `Value`s into elements of `T`. Its positions are `index_t`, and in range.
  template <class Combine, element T, element Value>
  WEFT_HIDDEN static void scatter(const Scatter& plan, const Cuda& executor) {
    cuda::require_same_toolkit();
    const cuda::ScatterLaunches launches(plan, executor,
                                         cuda::entry_point<cuda::ScatterBody<Combine, T, Value>>());
    constexpr bool rounds_once = half<T> && !half<bin_t<Combine, T>>;
    if (!rounds_once && plan.length() <= longest_plain_scatter) {
      launches.in_order();
    } else if constexpr (std::same_as<Combine, Replace>) {
      launches.by_bids();
    } else {
      const auto keys =
          new_array<index_t>(weft::shape(launches.key_rows(), plan.length()), executor);
      launches.write_keys(keys.data);
      launches.by_runs(keys.data, order_of(keys, executor).data);
    }
  }

 private:
  template <tree_node N>
  WEFT_HIDDEN static N order_of(const N& keys, const Cuda& executor) {
    return evaluated(node_of(weft::argsort(wrap_node(keys))), executor);
  }

  template <tree_node N>
  static Stored<typename N::value_type, shape_of_t<N>, residence> unallocated(const N& like) {
    return {{}, nullptr, like.shape, dense_strides(like.shape)};
  }

  /// Calls `use(stores...)`, with the sources of a lone store's line stages stored by `store`.
  template <class Store, class Use, class... Stores>
  WEFT_HIDDEN static auto with_stored_lines([[maybe_unused]] const Store& store, const Use& use,
                                            const Stores&... stores) {
    if constexpr (sizeof...(Stores) == 1 &&
                  (reads_line_stage<std::remove_cvref_t<decltype(Stores::source)>> && ...)) {
      const auto& only = (stores, ...);
      const auto source = LineSources(store).rewritten(only.source, true);
      return use(StoreOf<std::remove_cvref_t<decltype(only.target)>,
                         std::remove_const_t<decltype(source)>>{only.target, source});
    } else {
      return use(stores...);
    }
  }
};

}  // namespace detail

/// A `View` of memory on the GPU. Indexing every axis gives a view of rank 0, not a reference.
template <class T, index_t... Extents>
class DeviceView : public detail::BasicView<detail::Residence::device, T, Extents...> {
  using Base = detail::BasicView<detail::Residence::device, T, Extents...>;

 public:
  using Base::Base;
  using Base::operator=;
  DeviceView() = default;
  DeviceView(const DeviceView&) = default;
  ~DeviceView() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): as in `View`.
  void operator=(const DeviceView& e) && { weft::assign(*this, e); }
  void operator=(const DeviceView&) const& = delete;  // weft: use assign(view, e) or rebind
  // NOLINTEND(misc-unconventional-assign-operator)
};

/// A `Tensor` on the GPU. Its buffer outlives the work that is queued on it. Indexing every axis
/// gives a view of rank 0, not a reference.
template <element T, index_t... Extents>
class [[nodiscard]] DeviceTensor
    : public detail::BasicTensor<DeviceTensor, detail::Residence::device, T, Extents...> {
  using Base = detail::BasicTensor<weft::DeviceTensor, detail::Residence::device, T, Extents...>;

 public:
  using Base::Base;
  using Base::operator=;

  // If these two were inherited, g++ would leave the user's line out of their errors.
  template <expression E, class = detail::ThisTarget>
  explicit(detail::drops_fractions<E, T>) DeviceTensor(const E& e) : Base(e) {}
  template <class First, class... Rest>
    requires detail::bare_numbers<First, Rest...>
  explicit DeviceTensor(const First& first, const Rest&... rest) : Base(first, rest...) {}
};

/// `DeviceTensor t = e;` keeps the element type and the static extents of `e`.
template <class E, element T, index_t... Extents>
DeviceTensor(const detail::Expression<E, T, Shape<Extents...>>&) -> DeviceTensor<T, Extents...>;

namespace detail {

/// The values of `e` in row-major order, where they are; with no copy if they lie so already.
template <expression E, any_executor X>
auto row_major(const E& e, const X& executor) {
  if constexpr (is_stored<node_t<E>>) {
    const auto& node = node_of(e);
    if (is_dense(node.shape.extents(), node.strides)) return node;
  }
  if constexpr (is_stored<node_t<E>> && std::same_as<X, Cuda>) {
    return rare_copy(node_of(e), executor);
  } else {
    return evaluated(node_of(e), executor);
  }
}

/// A new tensor where `to` runs, with the values of `e`, which are where `from` does.
template <expression E, any_executor From, any_executor To>
auto transferred(const E& e, const From& from, const To& to, const Cuda& queue) {
  using T = typename E::value_type;
  const auto source = row_major(e, from);
  auto result = new_array<T>(e.shape(), to);
  cuda::transfer(result.data, source.data, e.size() * index_t{sizeof(T)}, queue);
  return own_node(std::move(result));
}

}  // namespace detail

/// A new `DeviceTensor` with the values of `e`. A copy from the host has ended when this returns.
template <expression E>
[[nodiscard]] auto to_device(const E& e, const Cuda& executor = {}) {
  if constexpr (detail::residence_of<E> == detail::Residence::host) {
    return detail::transferred(e, Cpu{.check_data = executor.check_data}, executor, executor);
  } else {
    return weft::eval(e, executor);
  }
}

/// A new `Tensor` with the values of `e`. It waits for them.
template <expression E>
[[nodiscard]] auto to_host(const E& e, const Cuda& executor = {}) {
  if constexpr (detail::residence_of<E> == detail::Residence::device) {
    return detail::transferred(e, executor, Cpu{}, executor);
  } else {
    return weft::eval(e, Cpu{.check_data = executor.check_data});
  }
}

/// A `DeviceTensor` whose elements are not initialised. `extents` are as for `empty`.
template <element T, class... Arguments>
  requires detail::shape_arguments<Arguments...>
[[nodiscard]] auto device_empty(const Arguments&... extents) {
  return detail::own_node(detail::new_array<T>(detail::to_shape(extents...), Cuda{}));
}

/// A `DeviceTensor` of zeros.
template <element T, class... Arguments>
  requires detail::shape_arguments<Arguments...>
[[nodiscard]] auto device_zeros(const Arguments&... extents) {
  auto result = weft::device_empty<T>(extents...);
  result = T{};
  return result;
}

/// Borrows device memory with one stride for each axis, as `strided_view` does. Throws `ValueError`
/// for memory that the GPU cannot reach.
template <detail::maybe_const_element T, index_t... Extents>
DeviceView<T, Extents...> device_strided_view(
    T* data, const Shape<Extents...>& shape,
    const std::type_identity_t<detail::StrideList<sizeof...(Extents)>>& strides) {
  const auto result = detail::borrow<detail::Residence::device>(data, shape, strides.values);
  if (shape.size() != 0) detail::cuda::check_device_pointer(data);
  return result;
}

/// Borrows row-major device memory, as `view` does.
template <detail::maybe_const_element T, class... Arguments>
  requires detail::shape_arguments<Arguments...>
auto device_view(T* data, const Arguments&... extents) {
  static_assert(sizeof...(Arguments) > 0,
                "weft: a view of a pointer needs extents: device_view(pointer, n)");
  const auto shape = detail::to_shape(extents...);
  return device_strided_view(data, shape, detail::dense_strides(shape));
}

}  // namespace weft
