#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <weft/kernels/cpu/blas.hpp>
#include <weft/kernels/cpu/cpu_level.hpp>

namespace weft::detail::products {
namespace {

// CBLAS's numbers for a layout.
constexpr int cblas_row_major = 101;
constexpr int cblas_plain = 111;
constexpr int cblas_transposed = 112;

template <class T>
struct Routines {
  void (*gemm)(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int) = nullptr;
  void (*gemv)(int, int, int, int, T, const T*, int, const T*, int, T, T*, int) = nullptr;
};

/// A number of threads that a library keeps. Both functions are null if it has none.
struct ThreadCount {
  int (*get)() = nullptr;
  void (*set)(int) = nullptr;

  /// Makes it 1, and gives what it was.
  [[nodiscard]] int lower() const {
    const int before = get == nullptr ? 1 : get();
    if (before != 1) set(1);
    return before;
  }

  void restore(int before) const {
    if (before != 1) set(before);
  }
};

struct Library {
  Routines<float> floats;
  Routines<double> doubles;
  ThreadCount of_process;  ///< Of an OpenBLAS that has threads of its own.
  ThreadCount of_caller;   ///< Of one that uses OpenMP.

  [[nodiscard]] bool is_whole() const {
    return floats.gemm != nullptr && floats.gemv != nullptr && doubles.gemm != nullptr &&
           doubles.gemv != nullptr;
  }
};

/// OpenBLAS maps over 100 MB for each caller, and hangs or ends the process if that is refused.
bool has_limited_memory() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

#ifdef WEFT_USE_BLAS
constexpr const char* blas_path = WEFT_USE_BLAS;
#else
constexpr const char* blas_path = nullptr;
#endif

/// The file that the build found, or else one of that name where the loader looks.
void* open_file(const char* path) {
  void* const handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const char* const slash = std::strrchr(path, '/');
  return handle != nullptr || slash == nullptr ? handle : dlopen(slash + 1, RTLD_NOW | RTLD_LOCAL);
}

/// As it is loaded, OpenBLAS starts a thread for each other CPU that it sees. So it sees only one.
void* open_without_threads(const char* path) {
#ifdef __linux__
  cpu_set_t allowed;
  cpu_set_t own{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &own);
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
      sched_setaffinity(0, sizeof own, &own) == 0) {
    void* const handle = open_file(path);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return handle;
  }
#endif
  return open_file(path);
}

Library load_library() {
  Library library;
  void* const handle = blas_path == nullptr ? nullptr : open_without_threads(blas_path);
  if (handle == nullptr) return library;
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    return function != nullptr;
  };
  const auto find_count = [&](const char* get, const char* set) {
    ThreadCount count;
    return find(count.get, get) && find(count.set, set) ? count : ThreadCount{};
  };
  // An OpenBLAS that is older than the CPU falls back on SSE3, which weft's own kernel outruns.
  const char* (*core)() = nullptr;
  if (find(core, "openblas_get_corename") && std::strcmp(core(), "Prescott") == 0 &&
      cpu_level() != CpuLevel::sse2) {
    return library;
  }
  find(library.floats.gemm, "cblas_sgemm");
  find(library.floats.gemv, "cblas_sgemv");
  find(library.doubles.gemm, "cblas_dgemm");
  find(library.doubles.gemv, "cblas_dgemv");
  constexpr int with_openmp = 2;
  int (*threading)() = nullptr;
  if (find(threading, "openblas_get_parallel") && threading() == with_openmp) {
    library.of_caller = find_count("omp_get_max_threads", "omp_set_num_threads");
  } else {
    library.of_process = find_count("openblas_get_num_threads", "openblas_set_num_threads");
  }
  return library;
}

/// What all leases share.
class Lender {
 public:
  [[nodiscard]] const Library& library() const { return library_; }

  bool lend(int callers) {
    if (is_absent_) return false;
    ++visitors_;
    const bool is_lent = load() && admit(callers);
    if (!is_lent) --visitors_;
    return is_lent;
  }

  void take_back(int callers) {
    alone([&] {
      callers_ -= callers;
      if (callers_ == 0) library_.of_process.restore(own_threads_);
    });
    --visitors_;
  }

  /// In the child of a fork, threads that are gone may hold the BLAS's locks, or the one here.
  void after_fork() {
    if (visitors_ != 0) is_absent_ = true;
  }

 private:
  template <std::invocable Action>
  void alone(const Action& action) {
    while (is_busy_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    action();
    is_busy_.clear(std::memory_order_release);
  }

  /// Several threads may load it at once, since one that waited here might hold the loader's lock.
  bool load() {
    if (is_loaded_) return true;
    if (has_limited_memory()) return false;
    const Library found = load_library();
    alone([&] {
      if (is_loaded_) return;
      library_ = found;
      (found.is_whole() ? is_loaded_ : is_absent_) = true;
    });
    return is_loaded_;
  }

  bool admit(int callers) {
    bool has_room = false;
    alone([&] {
      has_room = callers_ + callers <= most_callers_ || !has_limited_memory();
      if (!has_room) return;
      if (callers_ == 0) own_threads_ = library_.of_process.lower();
      callers_ += callers;
      most_callers_ = std::max(most_callers_, callers_);
    });
    return has_room;
  }

  Library library_;
  std::atomic<bool> is_loaded_{false};
  std::atomic<bool> is_absent_{blas_path == nullptr};
  std::atomic<int> visitors_{0};  ///< The leases, and those who are asking for one.
  std::atomic_flag is_busy_;      ///< It guards the members below.
  int callers_ = 0;
  int most_callers_ = 0;  ///< So far. The BLAS keeps the memory that they needed.
  int own_threads_ = 1;   ///< The program's setting, which the last lease restores.
};

constinit Lender blas_lender;

[[maybe_unused]] const int blas_fork_handler =
    pthread_atfork(nullptr, nullptr, [] { blas_lender.after_fork(); });

template <class T>
void call_blas(const Routines<T>& routines, const Block& block, bool adds) {
  const BlasLayout a = blas_layout(block.a, block.m, block.k).value_or(BlasLayout{});
  const BlasLayout b = blas_layout(block.b, block.k, block.n).value_or(BlasLayout{});
  const auto* const left = static_cast<const T*>(block.a.data);
  const auto* const right = static_cast<const T*>(block.b.data);
  auto* const result = static_cast<T*>(block.c);
  const auto n = static_cast<int>(block.n);
  const auto k = static_cast<int>(block.k);
  const auto form = [](bool is_transposed) {
    return is_transposed ? cblas_transposed : cblas_plain;
  };
  if (block.m != 1) {
    routines.gemm(cblas_row_major, form(a.is_transposed), form(b.is_transposed),
                  static_cast<int>(block.m), n, k, 1, left, a.leading, right, b.leading,
                  adds ? 1 : 0, result, static_cast<int>(block.c_row));
    return;
  }
  // Some versions of gemv multiply the old result by 0, which would keep a NaN.
  if (!adds) std::fill_n(result, n, T{0});
  routines.gemv(cblas_row_major, form(!b.is_transposed), b.is_transposed ? n : k,
                b.is_transposed ? k : n, 1, right, b.leading, left, a.is_transposed ? a.leading : 1,
                1, result, 1);
}

}  // namespace

BlasLease::BlasLease(int callers)
    : callers_(callers != 0 && blas_lender.lend(callers) ? callers : 0) {}

BlasLease::~BlasLease() {
  if (is_granted()) blas_lender.take_back(callers_);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it takes a lease to call it.
void BlasLease::multiply(const Block& block, bool adds) const {
  const Library& library = blas_lender.library();
  const int threads = library.of_caller.lower();
  if (block.type == element_type_of<float>) {
    call_blas(library.floats, block, adds);
  } else {
    call_blas(library.doubles, block, adds);
  }
  library.of_caller.restore(threads);
}

}  // namespace weft::detail::products
