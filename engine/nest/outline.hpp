// The outline of a nest: its loops, and what is computed in each. It follows from types alone.
//
// A stage is a subtree whose value is kept: a reduction, what is hoisted out of a loop, or what the
// tree may hold several times. Its code exists once, and runs for each of its *instances*, which
// are those of its subtrees that have turned out to differ. All else is inlined into a stage.
//
// What types do not say is in a *record* of words. That of an instance holds, in this order: the
// address of its node; the extents of its loops; if it is a buffer, that buffer's place; whether it
// rests; the data of its inlined sites; and a table of records for each stage inside its loops.
#pragma once

#include <weft/engine/nest/axes.hpp>
#include <weft/engine/nest/refusal.hpp>

namespace weft::detail::nest {

inline constexpr int most_loops = 40;
inline constexpr int most_stages = 48;
inline constexpr int most_uses = 320;
/// The most instances of a stage within one of the stage around it.
inline constexpr int most_instances = 16;

/// Where a record has the extent of its stage's first loop.
inline constexpr int first_extent_word = 1;

/// A loop over one long axis. Loop 0 stands for what is outside all loops.
struct Loop {
  Axis axis = 0;
  int parent = 0;
  int owner = 0;  ///< The stage whose loop it is. The loops of one stage are consecutive.
  int depth = 0;
  /// The loop, this one or one around it, whose consecutive indices fill the lanes; 0 if none does.
  int lanes = 0;
  /// Whether it may be walked as one with the next loop, if the strides allow it.
  bool may_join = false;

  // The rest is for a loop that fills the lanes.
  int wide = 0;    ///< The lanes in most steps.
  int narrow = 0;  ///< The lanes in a step at the end of a row.
  /// On shorter rows the planner is faster, since it fills its registers from several.
  int least_row = 0;
  int widest = 0;  ///< The bytes in the widest lanes.
  int narrowest = 0;
  int width = 0;  ///< The most packs in one value.
  /// Whether it reads or writes an array whose last axes are short.
  bool shuffles = false;
  /// Whether it runs for each row, and does so little that the steps which fill all the lanes of a
  /// narrow one are worth a copy of the code, without masks.
  bool is_light = false;
  /// Whether it reads an array that may turn out to be a column.
  bool may_read_column = false;
  /// Whether it makes random words, which come four registers at a time.
  bool draws = false;
  /// Whether its wide step has a second form, for when all that may be the same under it is. That
  /// is usual where a type recurs often, and then values stay in registers.
  bool guesses = false;
  /// Whether it fetches the next row meanwhile. Of several loops over one row the slowest does, but
  /// not the one that stores, which keeps memory busy as it is.
  bool prefetches = false;
  /// Whether it runs across rows that are paired with others, and so transposes them first.
  bool transposes = false;
};

/// Stage 0 is the statement, whose loops are those of its destinations.
struct Stage {
  int site = 0;
  int home = 0;  ///< The loop in which it is computed.
  /// Whether its values along its own loops are written to scratch, where others read them.
  bool is_buffer = false;
  int first_loop = 0;
  int loops = 0;
  int body = 0;  ///< The use of its site that computes it.
  int work = 0;  ///< For one index of its innermost loop.
  int words = 0;
  int table = 0;     ///< Where the record around it has its count of instances, and their records.
  int capacity = 0;  ///< The most instances.
  unsigned stores = 0;  ///< A bit for each store that reads it.
  /// Whether the checks of data need it.
  bool is_checked = false;
  /// Whether an instance may have the same values in each turn of its home, one of the statement's
  /// loops over rows. It is then computed in the first turn only.
  bool may_rest = false;
  /// The same where its home fills the lanes: it is then computed in the first step of each row.
  bool may_be_column = false;

  [[nodiscard]] constexpr int inner_loop() const {
    return loops == 0 ? home : first_loop + loops - 1;
  }

  /// Where the record of a buffer has its offset in scratch, its strides, and its size.
  [[nodiscard]] constexpr int buffer_word() const { return first_extent_word + loops; }
  [[nodiscard]] constexpr int buffer_words() const { return is_buffer ? loops + 2 : 0; }
  /// Where a record says whether the instance rests.
  [[nodiscard]] constexpr int rest_word() const { return buffer_word() + buffer_words(); }
};

/// One place at which a site occurs in a stage.
struct Use {
  int site = 0;
  int loop = 0;
  int consumer = 0;  ///< That stage.
  int offset = 0;    ///< Of its words in the consumer's record.
  int stage = 0;     ///< The stage that gives its value; 0 if it is inlined.
  /// For an array that its stage reads many times: the first of those uses. Otherwise 0.
  int original = 0;
  int first_child = 0;  ///< If it is inlined, the uses of its children start here.
  /// If it is inlined: the axes of its site, but for one whose extent is guessed to be 1.
  Binding binding = 0;
};

struct Outline {
  Refusal refusal = Refusal::none;
  int loop_count = 0;
  int stage_count = 0;
  int use_count = 0;
  Loop loops[most_loops]{};
  Stage stages[most_stages]{};
  Use uses[most_uses]{};
  /// The stages, each after those that it reads.
  int order[most_stages]{};

  /// How many of the statement's loops, from the outermost, threads can share without repeating
  /// costly work.
  int shared_loops = 0;
  /// Whether a store would see an earlier one too early or too late, were it to read its elements.
  bool reorders_stores = false;
  bool has_buffers = false;
  bool has_checks = false;
  bool has_costly_operation = false;
  bool has_function = false;  ///< A user's, which must not be given an element twice.
  bool has_scalar_function = false;
  bool transposes = false;
  /// Whether a reduction has its lanes across its axis, without transposing.
  bool folds_columns = false;

  /// The loop over `axis` at or around `loop`.
  [[nodiscard]] constexpr int loop_over(Axis axis, int loop) const {
    while (loop != 0 && loops[loop].axis != axis) loop = loops[loop].parent;
    return loop;
  }

  /// The axis that the lanes run along inside `loop`, or 0.
  [[nodiscard]] constexpr Axis lane_axis(int loop) const { return loops[loops[loop].lanes].axis; }

  /// The axes of the loops of `stage`.
  [[nodiscard]] constexpr AxisSet own_axes(int stage) const {
    AxisSet axes = 0;
    for (int i = 0; i != stages[stage].loops; ++i) {
      axes |= set_of(loops[stages[stage].first_loop + i].axis);
    }
    return axes;
  }

  /// Whether it is elementwise work on long axes alone, which the planner's kernels do as well.
  [[nodiscard]] constexpr bool is_flat() const {
    return loop_count == 1 + stages[0].loops && loops[loop_count - 1].width == 1;
  }

  /// Whether `loop` runs before the statement's own, and so on one thread.
  [[nodiscard]] constexpr bool is_serial(int loop) const {
    while (loops[loop].parent != 0) loop = loops[loop].parent;
    return loop == 0 || loops[loop].owner != 0;
  }
};

}  // namespace weft::detail::nest
