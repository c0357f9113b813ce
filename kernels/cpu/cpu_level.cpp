#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <weft/kernels/cpu/cpu_level.hpp>

namespace weft::detail {
namespace {

#ifdef __x86_64__
/// Whether CPUID gives all these bits in ECX. Not every compiler has names for them.
bool has_cpuid_bits(unsigned leaf, unsigned bits) {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bits) == bits;
}

CpuLevel level_of_machine() {
  // This may run before the constructor that would otherwise make this call.
  __builtin_cpu_init();
  const bool has_v3 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                      has_cpuid_bits(1, bit_F16C | bit_MOVBE | bit_POPCNT | bit_SSE4_2) &&
                      has_cpuid_bits(0x80000001, bit_LZCNT);
  if (!has_v3) return CpuLevel::sse2;
  const bool has_v4 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return has_v4 ? CpuLevel::avx512 : CpuLevel::avx2;
}
#else
CpuLevel level_of_machine() { return CpuLevel::sse2; }
#endif

/// It may be read before `main`, where an exception could not be caught.
CpuLevel level_allowed() {
  const char* const setting = std::getenv("WEFT_MAX_CPU_LEVEL");
  const std::string_view name = setting == nullptr ? "" : setting;
  if (name == "SSE2") return CpuLevel::sse2;
  if (name == "AVX2") return CpuLevel::avx2;
  if (!name.empty() && name != "AVX-512") {
    std::fprintf(stderr, "weft: ignoring WEFT_MAX_CPU_LEVEL=%s: it is SSE2, AVX2 or AVX-512\n",
                 setting);
  }
  return CpuLevel::avx512;
}

/// Negative until it is known. Threads that race to find it find the same.
std::atomic<int> known_level{-1};

}  // namespace

CpuLevel cpu_level() {
  int level = known_level.load(std::memory_order_relaxed);
  if (level < 0) [[unlikely]] {
    level = static_cast<int>(std::min(level_of_machine(), level_allowed()));
    known_level.store(level, std::memory_order_relaxed);
  }
  return static_cast<CpuLevel>(level);
}

}  // namespace weft::detail
