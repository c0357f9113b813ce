// All that the plan of a call depends on. Two calls with one signature differ only in where their
// arrays and nodes are, and in the values of their constants.
//
// Alignment is left out, since only streaming looks at it and a plan that streams is not kept.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <weft/engine/cpu/execute.hpp>
#include <weft/engine/plan/overlap.hpp>
#include <weft/kernels/list.hpp>

namespace weft::detail {

/// What a signature leaves out, each in the order in which the trees give it.
struct Bindings {
  List<ByteRange, 32> arrays;  ///< The signature says how they overlap.
  List<Word, 32> constants;    ///< The distinct ones; the signature says which is where.
  List<const void*, 8> nodes;  ///< The same for nodes that are checked, or held several times.
};

class Signature {
 public:
  Signature(std::span<const Assignment> assignments, const Cpu& executor);

  /// False if the trees are very large, or if something in them is empty.
  [[nodiscard]] bool exists() const { return exists_; }
  [[nodiscard]] std::span<const Word> words() const { return {words_.data(), size_}; }
  [[nodiscard]] Word hash() const;
  [[nodiscard]] const Bindings& bindings() const { return bindings_; }

 private:
  static constexpr std::size_t most_words = 1024;

  template <class... Values>
  void add_each(Values... values);
  void add_node(const FlatNode& flat);
  void add_map(const IndexMap& map);
  void add_array(const FlatNode& flat);
  void add_stage(const FlatNode& flat);
  void add_inputs(const StageType& type, const void* node);

  std::array<Word, most_words> words_;
  std::size_t size_ = 0;
  bool exists_ = true;
  Bindings bindings_;
  /// For each of the nodes, the type that it was first met as.
  List<const StageType*, 8> node_types_;
  List<const void*, 2> families_;
};

}  // namespace weft::detail
