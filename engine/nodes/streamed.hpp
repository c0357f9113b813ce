// The node under every sampler.
#pragma once

#include <weft/engine/nodes/counter.hpp>
#include <weft/kernels/random/stream.hpp>

namespace weft::detail {

/// A stream of random words, assigned to the elements of a shape in row-major order. It is only
/// ever the child of a `SamplingOp`.
template <any_shape S>
struct Streamed {
  using value_type = index_t;
  static constexpr Residence residence = Residence::anywhere;
  S shape;
  Stream stream;
  children_of_t<Counter<S>> children;

  Streamed(Stream source, const S& extents)
      : shape(extents), stream(source), children(Counter<S>{extents}) {}
};

inline namespace WEFT_PACK_NAMESPACE {

template <any_shape S, Position Where>
struct Lower<Streamed<S>, Where> : LowerChildren<AsInput<Counter<S>>> {
  using formula = StreamInput;

  static WEFT_HOST_INLINE void flatten(const Streamed<S>& node, FlatWriter& writer) {
    *writer.constants++ = node.stream.key;
    *writer.constants++ = node.stream.nonce;
    AsInput<Counter<S>>::flatten(only_child(node), writer);
  }
};

}  // namespace WEFT_PACK_NAMESPACE
}  // namespace weft::detail
