// The guard: one walk over a tree, which writes its records and checks what types cannot say.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <weft/engine/cpu/nest/array_uses.hpp>
#include <weft/engine/cpu/nest/footprint.hpp>
#include <weft/engine/cpu/nest/layout.hpp>
#include <weft/engine/cpu/nest/step.hpp>
#include <weft/kernels/concealed.hpp>

namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE {

/// `std::equal` would call `memcmp`.
template <int Count>
WEFT_FLATTENED bool are_equal(const Word* a, const Word* b) {
  Word differences = 0;
  WEFT_UNROLLED
  for (int i = 0; i != Count; ++i) differences |= a[i] ^ b[i];
  return differences == 0;
}

template <class Nest, class Statement = typename Nest::Statement>
class Recorder;

/// Words that come from the tree are concealed. Or else the compiler might turn `x / 2` or `x + x`
/// into a product, and contract that with a sum.
template <class Nest, class... W>
class Recorder<Nest, Writes<W...>> {
  static constexpr const Outline& outline = Nest::outline;

 public:
  /// A fresh destination overlaps nothing.
  WEFT_FLATTENED Recorder(const Writes<W...>& statement, bool is_fresh)
      : statement_(statement),
        is_fresh_(is_fresh),
        targets_{footprint_of(assumed(static_cast<const W&>(statement).target))...} {
    trips_[0] = 1;
    guard_.is_reordered = outline.reorders_stores;
  }

  WEFT_FLATTENED Guard write(Word* record) {
    write_instance<Site<Writes<W...>, 0>, 0>(statement_, record);
    refuse_if(guard_.is_in_place && guard_.is_reordered, Refusal::overlap);
    if (transposed_reads_ / 3 < transposed_elements_) guard_.doubt = Refusal::unpaired;
    refuse_if(is_unpaired_, Refusal::unpaired);
    return guard_;
  }

 private:
  WEFT_FLATTENED void refuse_if(bool condition, Refusal reason) {
    if (condition) [[unlikely]] {
      const bool is_of_layout = reason == Refusal::strided || reason == Refusal::overlap;
      (can_compact<Nest> && is_of_layout ? guard_.layout : guard_.refusal) = reason;
    }
  }

  template <class N>
  static constexpr bool must_be_dense =
      is_small_and_flat<Writes<W...>> && is_stored<N> && small_size<shape_of_t<N>> != 0;

  /// A leaf or a destination, with the strides that it must have if those are constants.
  template <tree_node N>
  static WEFT_FLATTENED decltype(auto) assumed(const N& node) {
    if constexpr (must_be_dense<N>) {
      constexpr auto strides = dense_strides(shape_of_t<N>{});
      return N{{}, node.data, node.shape, strides};
    } else {
      return node;
    }
  }

  /// The same, once it has been checked.
  template <tree_node N>
  WEFT_FLATTENED decltype(auto) checked(const N& node) {
    if constexpr (must_be_dense<N>) refuse_if(!has_static_strides(node), Refusal::strided);
    return assumed(node);
  }

  /// The shape that has the extents of a stage's loops.
  template <class S, int Number>
  static WEFT_FLATTENED const auto& shape_of_loops(const typename S::Node& node) {
    if constexpr (Number == 0) {
      return first_target(static_cast<const W&>(node)...).shape;
    } else if constexpr (outline.stages[Number].is_buffer) {
      return node.shape;
    } else {
      return S::operand(node).shape;
    }
  }

  template <class First, class... Rest>
  static WEFT_FLATTENED const auto& first_target(const First& first, const Rest&... /*rest*/) {
    return first.target;
  }

  /// The axes of that shape.
  static constexpr Binding binding_of_loops(int number) {
    const Vertex& vertex = Nest::Table::vertices[outline.stages[number].site];
    if (number == 0) return Nest::Table::vertices[vertex.children[0]].facts.binding;
    return outline.stages[number].is_buffer ? vertex.facts.binding : vertex.facts.folded;
  }

  static constexpr std::size_t slot_of(Axis axis, Binding binding) {
    return axis_at(binding, 0) == axis ? 0 : 1 + slot_of(axis, binding >> 8U);
  }

  /// To an instance that rests, its home has one turn.
  template <class S, int Number>
  WEFT_FLATTENED void write_instance(const typename S::Node& node, Word* record) {
    constexpr Stage stage = outline.stages[Number];
    constexpr Loop home = outline.loops[stage.home];
    if constexpr (stage.may_rest || stage.may_be_column) {
      constexpr std::size_t slot = slot_of(home.axis, S::binding);
      constexpr std::size_t axis = slot - first_slot(shape_of_t<typename S::Node>::rank);
      record[stage.rest_word()] = extent_of(node.shape, axis) == 1 ? 1 : 0;
    }
    if constexpr (stage.may_rest) {
      const bool rests = record[stage.rest_word()] != 0;
      const index_t extent = std::exchange(extents_[stage.home], rests ? 1 : +extents_[stage.home]);
      const index_t trips =
          std::exchange(trips_[stage.home], +trips_[rests ? home.parent : stage.home]);
      write_body<S, Number>(node, record);
      extents_[stage.home] = extent;
      trips_[stage.home] = trips;
    } else {
      write_body<S, Number>(node, record);
    }
  }

  template <class S, int Number>
  WEFT_FLATTENED void write_body(const typename S::Node& node, Word* record) {
    constexpr Stage stage = outline.stages[Number];
    constexpr std::make_integer_sequence<int, stage.loops> each_loop;
    records_[Number] = record;
    if constexpr (stage.loops != 0) open<Number>(shape_of_loops<S, Number>(node), each_loop);
    if constexpr (stage.loops != 0 || Number == 0) {
      clear_tables<Number>(record, std::make_integer_sequence<int, outline.stage_count>{});
    }
    if constexpr (stage.is_buffer) allot<S, Number>(record + stage.buffer_word(), each_loop);
    write_use<S, stage.body>(node, record);
    if constexpr (stage.work != 0) {
      constexpr int inner = stage.inner_loop();
      constexpr bool is_serial = outline.is_serial(inner);
      // Only its order of magnitude matters, and it must not overflow.
      const index_t work = stage.work * std::min(trips_[inner], index_t{1} << 36U);
      guard_.work += work;
      if constexpr (is_serial) guard_.serial_work += work;
    }
    if constexpr (stage.loops != 0) close<stage.inner_loop(), Number>(record);
  }

  template <int Number, any_shape S, int... I>
  WEFT_FLATTENED void open(const S& shape, std::integer_sequence<int, I...> /*loops*/) {
    (open_loop<outline.stages[Number].first_loop + I>(shape), ...);
  }

  template <int L, any_shape S>
  WEFT_FLATTENED void open_loop(const S& shape) {
    constexpr Loop loop = outline.loops[L];
    constexpr std::size_t slot = slot_of(loop.axis, binding_of_loops(loop.owner));
    extents_[L] = extent_of(shape, slot - first_slot(S::rank));
    trips_[L] = trips_[loop.parent] * extents_[L];
    gaps_[L] = 0;
    refuse_if(extents_[L] == 0, Refusal::empty);
  }

  /// Writes the extents of a stage's loops. The innermost takes over those around it that every
  /// array allows it to, which then have one index.
  template <int Inner, int Number, int L = Inner - 1>
  WEFT_FLATTENED void close(Word* record, bool is_joined = true, index_t joined = 1) {
    constexpr int first = outline.stages[Number].first_loop;
    Word* const extents = record + first_extent_word;
    if constexpr (L >= first) {
      constexpr bool may_join = outline.loops[L].may_join;
      is_joined = is_joined && may_join && gaps_[L] == 0 && extents_[Inner] != 1;
      extents[L - first] = static_cast<Word>(is_joined ? 1 : extents_[L]);
      note_row<L>(extents_[L]);
      close<Inner, Number, L - 1>(record, is_joined, is_joined ? joined * extents_[L] : joined);
    } else {
      extents[Inner - first] = static_cast<Word>(joined * extents_[Inner]);
      note_row<Inner>(joined * extents_[Inner]);
    }
  }

  template <int L>
  WEFT_FLATTENED void note_row([[maybe_unused]] index_t extent) {
    constexpr Loop loop = outline.loops[L];
    if constexpr (loop.lanes == L) {
      if (extent >= loop.least_row) return;
      guard_.doubt = Refusal::short_rows;
      if (extent <= std::max(loop.narrow / 2, 3))
        guard_.work += work_of_row * std::min(trips_[loop.parent], little_work);
    }
  }

  template <int Number, int... Other>
  static WEFT_FLATTENED void clear_tables(Word* record,
                                          std::integer_sequence<int, Other...> /*stages*/) {
    (clear_table<Number, Other>(record), ...);
  }

  template <int Number, int Other>
  static WEFT_FLATTENED void clear_table([[maybe_unused]] Word* record) {
    constexpr Stage stage = outline.stages[Other];
    if constexpr (stage.capacity > 1 && outline.loops[stage.home].owner == Number) {
      record[stage.table] = 0;
    }
  }

  /// Gives a buffer its place in scratch. Its loops are in the order of its axes.
  template <class S, int Number, int... I>
  WEFT_FLATTENED void allot(Word* words, std::integer_sequence<int, I...> /*loops*/) {
    constexpr Stage stage = outline.stages[Number];
    constexpr int lanes_loop = outline.loops[stage.home].lanes;
    constexpr int lanes = lanes_loop == 0 ? 1 : outline.loops[lanes_loop].wide;
    constexpr int bytes = lanes * int{sizeof(value_t<typename S::Node>)};
    constexpr int inner = stage.inner_loop();
    index_t size = 1;
    ((words[stage.loops - I] = static_cast<Word>(extents_[inner - I] == 1 ? 0 : size),
      size *= extents_[inner - I]),
     ...);
    // No buffer this large is ever filled, and a larger size might overflow.
    size = std::min(size, index_t{1} << 32U);
    const index_t plane = round_up(size * bytes, cache_line) + 2 * cache_line;
    index_t& taken = stage.home == 0 ? guard_.shared_bytes : guard_.own_bytes;
    words[0] = static_cast<Word>(std::exchange(taken, taken + plane * S::width));
    words[stage.loops + 1] = static_cast<Word>(plane);
  }

  /// The instance of a stage that has the values of `node`. It is added if there is none.
  template <class S, int Number>
  __attribute__((flatten, noinline)) Word find_instance(const typename S::Node& node, Word* table) {
    constexpr Stage stage = outline.stages[Number];
    const Word count = *table;
    for (Word instance = 0; instance != count; ++instance) {
      const auto address = static_cast<index_t>(table[1 + instance * stage.words]);
      if (Subtrees<S>::are_same(*pointer_at<const typename S::Node>(address), node))
        return instance;
    }
    if (count == stage.capacity) {
      guard_.refusal = Refusal::too_large;
      return 0;
    }
    // All instances are computed before the first store that reads any.
    if (count != 0 && std::popcount(stage.stores) > 1) guard_.is_reordered = true;
    constexpr bool is_guessed = outline.loops[outline.loops[stage.home].lanes].guesses;
    if (count != 0 && is_guessed) guard_.is_as_guessed = false;
    Word* const record = table + 1 + count * stage.words;
    *table = count + 1;
    *record = address_of(&node);
    write_instance<S, Number>(node, record);
    return count;
  }

  template <class S, int U>
  WEFT_FLATTENED void write_reference(const typename S::Node& node, Word* words) {
    constexpr Use use = outline.uses[U];
    constexpr Stage stage = outline.stages[use.stage];
    constexpr int owner = outline.loops[stage.home].owner;
    Word* const table = records_[owner] + stage.table;
    Word instance = 0;
    if constexpr (stage.capacity == 1) {
      write_instance<S, use.stage>(node, table + 1);
    } else {
      *words = instance = concealed(find_instance<S, use.stage>(node, table));
    }
    if constexpr (stage.is_buffer) {
      std::copy_n(table + 1 + instance * stage.words + stage.buffer_word(), stage.buffer_words(),
                  words);
      constexpr Binding axes = only(S::binding, outline.own_axes(use.stage));
      note_strides<axes, use.loop>(words + 1);
      if constexpr (S::facts.kind == SiteKind::array) note_transposed<S, U>(node);
    }
  }

  /// Transposing long rows pays only if they are then read several times.
  template <class S, int U>
  WEFT_FLATTENED void note_transposed(const typename S::Node& node) {
    constexpr int loop = outline.uses[U].loop;
    if (node.shape.extents().back() <= 4) return;
    transposed_elements_ = std::max(transposed_elements_, node.shape.size());
    transposed_reads_ = std::max(transposed_reads_, trips_[loop]);
  }

  template <class S, int U>
  WEFT_FLATTENED void write_use(const typename S::Node& node, Word* record) {
    constexpr Use use = outline.uses[U];
    constexpr SiteKind kind = S::facts.kind;
    Word* const words = record + use.offset;
    if constexpr (use.stage != 0) {
      write_reference<S, U>(node, words);
    } else if constexpr (kind == SiteKind::array || kind == SiteKind::offsets) {
      write_leaf<S, use.binding, use.loop>(checked(node), words);
      if constexpr (use.original != 0 && use.original != U) {
        constexpr int first = outline.uses[use.original].offset;
        guard_.is_as_guessed &= are_equal<strided_words(use.binding)>(words, record + first);
      }
    } else {
      if constexpr (kind == SiteKind::store) {
        write_target<S, use.loop>(node, words);
      } else if constexpr (S::facts.words != 0) {
        *words = concealed(S::word(node));
      }
      if constexpr (requires { S::applies(node); }) {
        refuse_if(!S::applies(node), Refusal::unknown_node);
      }
      if constexpr (S::facts.is_costly) {
        refuse_if(!fills<use.binding, use.loop>(node.shape), Refusal::stretched);
      }
      write_children<S, use.first_child>(node, record, typename S::Children{},
                                         numbers_of(typename S::Children{}));
    }
  }

  template <class S, int First, class... Child, int... I>
  WEFT_FLATTENED void write_children([[maybe_unused]] const typename S::Node& node,
                                     [[maybe_unused]] Word* record, Sites<Child...> /*children*/,
                                     std::integer_sequence<int, I...> /*numbers*/) {
    if constexpr (S::facts.kind == SiteKind::statement) {
      (write_use<Child, First + I>(node, record), ...);
    } else {
      (write_use<Child, First + I>(child_node<S, Child, I>(node), record), ...);
    }
  }

  /// Whether a node of this shape has an element of its own for each index of its axes.
  template <Binding B, int L, any_shape S, std::size_t Axis = 0>
  [[nodiscard]] WEFT_FLATTENED bool fills([[maybe_unused]] const S& shape) const {
    if constexpr (Axis == S::rank) {
      return true;
    } else {
      constexpr auto axis = axis_at(B, first_slot(S::rank) + Axis);
      constexpr int loop = is_long(axis) ? outline.loop_over(axis, L) : 0;
      const index_t wanted = is_long(axis) ? extents_[loop] : std::max(short_extent(axis), 1);
      return extent_of(shape, Axis) == wanted && fills<B, L, S, Axis + 1>(shape);
    }
  }

  /// `B` may lack an axis of the site, whose extent must then be 1.
  template <class S, Binding B, int L>
  WEFT_FLATTENED void write_leaf(const typename S::Node& node, Word* words) {
    words[0] = concealed(S::origin(node));
    Layout<B, 0>::write(node.shape, S::strides(node), words + 1);
    if constexpr (B != S::binding) {
      using Guessed = Layout<S::binding ^ B, 0>;
      is_unpaired_ = is_unpaired_ || !Guessed::has_one_element(node.shape);
    }
    if constexpr (S::facts.draws) {
      words[S::facts.words - 1] = node.stream.nonce;
      // Philox is one long chain, of which the planner's loop has several under way.
      guard_.doubt = Refusal::many_draws;
    }
    if constexpr (S::facts.kind == SiteKind::array) {
      using Shape = shape_of_t<typename S::Node>;
      if constexpr (outline.has_costly_operation)
        refuse_if(repeats_elements(node), Refusal::repeated);
      note_strides<B, L, may_be_column<Shape>(B, outline.lane_axis(L))>(words + 1);
    } else {
      note_gaps<B, L>(words + 1);
    }
    if constexpr (requires { S::memory(node); }) {
      Footprint read = footprint_of(S::memory(node));
      refuse_if(is_reversed(S::memory(node)), Refusal::strided);
      guard_.bytes_read += read.bytes();
      if (!is_fresh_) note_read<S>(S::memory(node), read, std::index_sequence_for<W...>{});
    }
  }

  template <class S, class Array, std::size_t... I>
  WEFT_FLATTENED void note_read(const Array& array, Footprint read,
                                std::index_sequence<I...> /*stores*/) {
    ((read.meets(targets_[I]) ? note_overlap<S, W>(array) : void()), ...);
  }

  /// A step reads before it writes, and so does a row. So an operand may be a destination itself.
  template <class S, class One, class Array>
  WEFT_FLATTENED void note_overlap([[maybe_unused]] const Array& array) {
    using Target = typename One::Target;
    constexpr Binding binding = StoresOf<W...>::template site<One>::binding;
    if constexpr (S::facts.kind == SiteKind::array && S::binding == binding &&
                  shape_of_t<Array>::rank == shape_of_t<Target>::rank &&
                  std::same_as<typename Array::value_type, typename Target::value_type>) {
      const Target& target = assumed(static_cast<const One&>(statement_).target);
      guard_.is_in_place = true;
      if (array.data == target.data && have_same_layout(array, target)) return;
    }
    refuse_if(true, Refusal::overlap);
  }

  template <class S, int L, std::size_t Place, class Target, class Source>
  WEFT_FLATTENED void write_target(const Write<Place, Target, Source>& write, Word* words) {
    const Target& target = checked(write.target);
    words[0] = concealed(address_of(target.data));
    Layout<S::binding, 0>::write(target.shape, target.strides, words + 1);
    note_strides<S::binding, L>(words + 1);
    guard_.bytes_written += targets_[Place].bytes();
    if constexpr (outline.has_checks && sizeof...(W) == 1 && !is_masked_source<Source>) {
      if (is_dense(target.shape.extents(), target.strides)) guard_.whole_target = target.data;
    }
    refuse_if(!is_in_row_order(target), Refusal::strided);
    refuse_if(Place != 0 && !fills<S::binding, L>(target.shape), Refusal::unlike_stores);
    WEFT_UNROLLED
    for (std::size_t earlier = 0; earlier != Place; ++earlier) {
      refuse_if(!is_fresh_ && targets_[Place].meets(targets_[earlier]), Refusal::overlap);
    }
  }

  template <Binding B, int L, bool MayBeColumn = false>
  WEFT_FLATTENED void note_strides(const Word* strides) {
    constexpr int lanes_loop = outline.loops[L].lanes;
    using Own = Layout<B, outline.lane_axis(L)>;
    if constexpr (Own::is_crossed) {
      if constexpr (!outline.loops[lanes_loop].transposes) guard_.doubt = Refusal::strided;
    } else if constexpr (Own::has_lanes) {
      if (Own::is_dense(strides)) [[likely]] {
      } else if (MayBeColumn && Own::lane_stride(strides) == 0) {
        guard_.has_columns = true;
      } else {
        // The stride of an axis with one index is 0, and is never used.
        refuse_if(extents_[lanes_loop] != 1 || !Own::is_dense(strides, Own::list.lane + 1),
                  Refusal::strided);
      }
    }
    note_gaps<B, L>(strides);
  }

  /// Notes, for each loop from `L` outwards, whether this array keeps it from joining the next.
  template <Binding B, int L>
  WEFT_FLATTENED void note_gaps([[maybe_unused]] const Word* strides) {
    if constexpr (L != 0) {
      constexpr Loop loop = outline.loops[L];
      if constexpr (loop.may_join) {
        constexpr Axis next = outline.loops[L + 1].axis;
        gaps_[L] |= Layout<B, 0>::template stride_along<loop.axis>(strides) ^
                    Layout<B, 0>::template stride_along<next>(strides) * extents_[L + 1];
      }
      note_gaps<B, loop.parent>(strides);
    }
  }

  const Writes<W...>& statement_;
  bool is_fresh_;
  bool is_unpaired_ = false;  ///< It comes before other refusals, which follow from it.
  index_t transposed_elements_ = 0;
  index_t transposed_reads_ = 0;
  Guard guard_;
  Footprint targets_[sizeof...(W)];
  /// For each stage, the record of the instance that is being written.
  Word* records_[outline.stage_count];
  // For each loop: its extent; its turns in all; and other than 0 if it cannot join the next.
  index_t extents_[outline.loop_count];
  index_t trips_[outline.loop_count];
  index_t gaps_[outline.loop_count];
};

}  // namespace weft::detail::nest::inline WEFT_PACK_NAMESPACE
