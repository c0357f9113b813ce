// Runs an elementwise nest on arrays with gaps, such as `points(all, 0)`. A block of each is copied
// to consecutive elements in the first-level cache, and the nest is pointed at those.
#pragma once

#include <cstddef>

#include <weft/engine/cpu/nest/driver.hpp>
#include <weft/kernels/cpu/copy.hpp>
#include <weft/kernels/cpu/threads.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail::nest {

/// The arrays of one statement, and the copies that each block of it takes.
class Compaction {
 public:
  Compaction(const Traits& traits, const Guard& guard, const Word* record, const Call& call);

  /// Why the statement cannot run in this way, if it cannot.
  [[nodiscard]] Refusal refusal() const { return refusal_; }

  /// `guard`, with the work and the traffic that running in this way has.
  [[nodiscard]] Guard revised(Guard guard) const;

  [[nodiscard]] index_t blocks() const { return ceil_div(length_, block_); }

  /// Runs the nest on a piece of the blocks, in the scratch of `call`.
  void run(Piece piece, Call call) const;

 private:
  /// The elements that one or more uses stand for.
  struct Array {
    index_t origin;
    index_t stride;  ///< In elements; 0 if it has only one.
    int bytes;       ///< Of an element.
    bool has_lanes;
    bool is_loaded = false;
    bool is_stored = false;
    index_t buffer = 0;  ///< Where in scratch its block is, if it is copied.

    [[nodiscard]] bool is_copied() const { return has_lanes && stride != 1; }
    [[nodiscard]] index_t address(index_t index) const { return origin + index * stride * bytes; }
  };

  /// The words of a record that have the origin and the stride of an array.
  struct Place {
    int origin;
    int stride;
    int array;
  };

  /// One array, or all the members of its tuples, which are copied together.
  struct Copy {
    int array;
    int members;
    Box whole;  ///< The copy of a whole block.
  };

  void add(const ArrayUse& use, int first_word);
  [[nodiscard]] bool share_memory(const Array& a, const Array& b) const;
  [[nodiscard]] bool has_harmful_overlap() const;
  void lay_out();
  void add_copies(List<Copy, 6>& copies, const List<int, 16>& order, bool stores) const;
  [[nodiscard]] index_t pitch(const Array& array) const;
  [[nodiscard]] Box box_of(const Array& array, int members, index_t count, bool stores) const;
  void move(const Copy& copy, std::byte* scratch, index_t first, bool stores) const;

  const Traits& traits_;
  const Word* record_;
  index_t length_;
  index_t block_ = 1;
  index_t scratch_bytes_ = 0;
  Refusal refusal_ = Refusal::none;
  bool is_in_place_ = false;
  List<Array, 16> arrays_;
  List<Place, 48> copied_places_;
  List<Place, 48> dense_places_;
  List<Copy, 6> loads_;
  List<Copy, 6> stores_;
};

}  // namespace weft::detail::nest
