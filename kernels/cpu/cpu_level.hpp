// The vector instructions of the CPU that the program runs on, whatever it was compiled for.
#pragma once

#include <cstdint>

namespace weft::detail {

/// The levels x86-64, x86-64-v3 and x86-64-v4. Any other kind of CPU has the first.
enum class CpuLevel : std::uint8_t { sse2, avx2, avx512 };

/// The best level that the CPU and the system have, and that `WEFT_MAX_CPU_LEVEL` allows.
CpuLevel cpu_level();

}  // namespace weft::detail
