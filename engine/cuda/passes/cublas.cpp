#include <weft/engine/cuda/passes/cublas.cuh>
#include <weft/kernels/errors.hpp>

#if __has_include(<cublas_v2.h>)

#include <algorithm>
#include <list>
#include <mutex>
#include <new>
#include <string>

#include <cublas_v2.h>
#include <dlfcn.h>

#include <weft/engine/cuda/runtime/context.cuh>

// Each is null unless the program is linked with cuBLAS.
#pragma weak cublasCreate_v2
#pragma weak cublasSetMathMode
#pragma weak cublasSetStream_v2
#pragma weak cublasSetWorkspace_v2
#pragma weak cublasSgemmStridedBatched
#pragma weak cublasDgemmStridedBatched

namespace weft::detail::cuda {
namespace {

struct Cublas {
  decltype(&cublasCreate_v2) create = &cublasCreate_v2;
  decltype(&cublasSetMathMode) set_math_mode = &cublasSetMathMode;
  decltype(&cublasSetStream_v2) set_stream = &cublasSetStream_v2;
  decltype(&cublasSetWorkspace_v2) set_workspace = &cublasSetWorkspace_v2;
  decltype(&cublasSgemmStridedBatched) for_floats = &cublasSgemmStridedBatched;
  decltype(&cublasDgemmStridedBatched) for_doubles = &cublasDgemmStridedBatched;

  [[nodiscard]] bool is_whole() const {
    return create != nullptr && set_math_mode != nullptr && set_stream != nullptr &&
           set_workspace != nullptr && for_floats != nullptr && for_doubles != nullptr;
  }
};

/// The functions that are linked, or else those of the library that the loader finds, or else those
/// of the toolkit that built weft.
Cublas load_cublas() {
  Cublas cublas;
  if (cublas.is_whole()) return cublas;
  const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    library = dlopen((WEFT_CUDA_LIBRARY_DIR "/" + file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return cublas;
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
  };
  find(cublas.create, "cublasCreate_v2");
  find(cublas.set_math_mode, "cublasSetMathMode");
  find(cublas.set_stream, "cublasSetStream_v2");
  find(cublas.set_workspace, "cublasSetWorkspace_v2");
  find(cublas.for_floats, "cublasSgemmStridedBatched");
  find(cublas.for_doubles, "cublasDgemmStridedBatched");
  return cublas;
}

const Cublas& cublas() {
  static const Cublas functions = load_cublas();
  return functions;
}

void check_cublas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw std::bad_alloc();
  throw CudaError(call + (" failed with the cuBLAS status " + std::to_string(status)));
}

/// A handle of the current device that no other thread is using. It is kept for later calls, and
/// never destroyed, since that would wait for the whole device.
class BorrowedHandle {
 public:
  BorrowedHandle() {
    const int device = current_device();
    if (take_idle(device)) return;
    own_.push_back({device, nullptr});
    const OutsideCapture outside;
    check_cublas(cublas().create(&own_.front().handle), "cublasCreate");
  }
  BorrowedHandle(const BorrowedHandle&) = delete;
  BorrowedHandle& operator=(const BorrowedHandle&) = delete;

  ~BorrowedHandle() {
    const std::scoped_lock lock(idle().mutex);
    idle().handles.splice(idle().handles.begin(), own_);
  }

  [[nodiscard]] cublasHandle_t get() const { return own_.front().handle; }

 private:
  struct Entry {
    int device;
    cublasHandle_t handle;
  };

  struct Idle {
    std::mutex mutex;
    std::list<Entry> handles;
  };

  static Idle& idle() {
    static Idle* const shared = new Idle;
    return *shared;
  }

  bool take_idle(int device) {
    const std::scoped_lock lock(idle().mutex);
    const auto found = std::ranges::find(idle().handles, device, &Entry::device);
    if (found != idle().handles.end()) own_.splice(own_.begin(), idle().handles, found);
    return !own_.empty();
  }

  std::list<Entry> own_;  ///< One entry, which moves between the lists with no allocation.
};

/// cuBLAS is column-major, so it is asked for the transpose: that of `b` times that of `a`.
template <class T, class Gemm>
void queue_gemm(Gemm gemm, cublasHandle_t handle, const products::Block& block) {
  const auto a = blas_layout(block.a, block.m, block.k).value_or(products::BlasLayout{});
  const auto b = blas_layout(block.b, block.k, block.n).value_or(products::BlasLayout{});
  const T one = 1;
  const T zero = 0;
  check_cublas(gemm(handle, b.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                    a.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, static_cast<int>(block.n),
                    static_cast<int>(block.m), static_cast<int>(block.k), &one,
                    static_cast<const T*>(block.b.data), b.leading, block.b.next,
                    static_cast<const T*>(block.a.data), a.leading, block.a.next, &zero,
                    static_cast<T*>(block.c), static_cast<int>(block.c_row), block.c_next,
                    static_cast<int>(block.count)),
               "cublasGemmStridedBatched");
}

}  // namespace

bool has_cublas() { return cublas().is_whole(); }

void queue_by_cublas(const products::Batch& batch, cudaStream_t stream, std::byte* workspace) {
  const BorrowedHandle handle;
  // This mode leaves out TF32. Setting the stream resets the workspace, so that comes last.
  check_cublas(cublas().set_math_mode(handle.get(), CUBLAS_DEFAULT_MATH), "cublasSetMathMode");
  check_cublas(cublas().set_stream(handle.get(), stream), "cublasSetStream");
  check_cublas(cublas().set_workspace(handle.get(), workspace, cublas_workspace_bytes),
               "cublasSetWorkspace");
  for (index_t i = 0; i != batch.blocks(); ++i) {
    if (batch.first.type == element_type_of<float>) {
      queue_gemm<float>(cublas().for_floats, handle.get(), batch.block(i));
    } else {
      queue_gemm<double>(cublas().for_doubles, handle.get(), batch.block(i));
    }
  }
}

}  // namespace weft::detail::cuda

#else

namespace weft::detail::cuda {

bool has_cublas() { return false; }

void queue_by_cublas(const products::Batch& /*batch*/, cudaStream_t /*stream*/,
                     std::byte* /*workspace*/) {
  throw CudaError("weft::cuda was built without cuBLAS");
}

}  // namespace weft::detail::cuda

#endif
