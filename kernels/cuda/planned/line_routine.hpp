// The line operations, for a team of threads. Each gives the very results of the CPU.
#pragma once

#include <concepts>

#include <weft/kernels/cuda/planned/term.hpp>
#include <weft/kernels/cuda/ranking.hpp>
#include <weft/kernels/cuda/running_sums.hpp>
#include <weft/kernels/ops/inversion.hpp>
#include <weft/kernels/ops/ranking.hpp>

namespace weft::detail::cuda {

template <std::floating_point T, gpu_thread Thread>
WEFT_INLINE void run_line(RunningSums<T> /*operation*/, const Team<Thread>& team,
                          StridedLine<T> line, index_t block, double* sums) {
  const index_t blocks = RunningSums<T>::result_length(line.size, block);
  for (index_t i = team.id(); i < blocks; i += team.size()) {
    sums[i] = block == 1 ? static_cast<double>(line[i])
                         : RunningSums<T>::block_sum(line, i * block, block);
  }
  team.barrier();
  accumulate_in_order(team, sums, blocks);
}

template <gpu_thread Thread>
WEFT_INLINE void run_line(RankLargest /*operation*/, const Team<Thread>& team,
                          StridedLine<double> keys, index_t n,
                          index_t* results) {  // NOLINT(readability-non-const-parameter)
  TeamRanking<Thread>(team, keys, RankLargest::capacity(keys.size, n), results).run(n);
}

/// Its operands and constants are those of `LineLoop`.
template <class Operation>
struct LineRoutine {
  template <gpu_thread Thread>
  static WEFT_INLINE void map_line(const CallDescriptor& call, const Term& term,
                                   const Team<Thread>& team) {
    const auto number = [&](int i) {
      return static_cast<index_t>(term.descriptor[call.constants][i]);
    };
    const auto address = [&](int operand) {
      return term.address(term.descriptor[call.operands][operand]);
    };
    run_line(Operation{}, team,
             StridedLine<typename Operation::input_t>{address(0), number(0), number(1)}, number(2),
             pointer_at<typename Operation::result_t>(address(1)));
  }
};

}  // namespace weft::detail::cuda
