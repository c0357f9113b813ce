// The order of work on default streams, on borrowed memory and between shared libraries.
#include <thread>

#include <weft/engine/io/dlpack.hpp>

#include "../library/library.hpp"
#include "../support.hpp"

namespace weft::test {
namespace {

Cuda on_new_stream(unsigned flags = cudaStreamNonBlocking) {
  Cuda executor;
  REQUIRE(cudaStreamCreateWithFlags(&executor.stream, flags) == cudaSuccess);
  return executor;
}

/// Queues a read that weft knows nothing of, and waits for it.
float read_on(cudaStream_t stream, const float* address) {
  float value = 0;
  REQUIRE(cudaMemcpyAsync(&value, address, sizeof value, cudaMemcpyDefault, stream) == cudaSuccess);
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  return value;
}

library::Vector a_three() { return to_device(full<float>(3, 1)); }

TEST_CASE("the legacy stream takes turns with blocking streams, and no others do") {
  const auto sees_write = [](cudaStream_t writer, cudaStream_t reader) {
    library::Vector x = a_three();
    synchronize();
    REQUIRE(cudaMemsetAsync(x.data(), 0, sizeof(float), writer) == cudaSuccess);
    const bool is_seen = read_on(reader, x.data()) == 0;
    synchronize();
    return is_seen;
  };
  cudaStream_t blocking = on_new_stream(cudaStreamDefault).stream;
  for (cudaStream_t stream : {cudaStreamPerThread, blocking}) {
    CHECK(sees_write(cudaStreamLegacy, stream));
    CHECK(sees_write(stream, nullptr));
  }
  CHECK(!sees_write(cudaStreamPerThread, blocking));
  CHECK(!sees_write(cudaStreamLegacy, on_new_stream().stream));
  CHECK(!sees_write(on_new_stream().stream, cudaStreamLegacy));
}

TEST_CASE("each thread has its own default stream, and a tensor keeps its order between them") {
  library::Vector x = a_three();
  std::thread([&] { assign(x, x + x); }).join();
  CHECK(read_on(cudaStreamPerThread, x.data()) == 3);
  CHECK(x(0).item() == 6);
}

TEST_CASE("statements on one default stream have no event between them") {
  void* memory = nullptr;
  REQUIRE(cudaMallocAsync(&memory, sizeof(float), cudaStreamPerThread) == cudaSuccess);
  const auto borrowed = device_view(static_cast<float*>(memory), 1);
  for (const Cuda executor : {Cuda{}, Cuda{.stream = cudaStreamLegacy}}) {
    // Events are recorded from the moment at which a second thread needs them, so this one is new.
    std::thread([&] {
      library::Vector x = to_device(full<float>(3, 1), executor);
      assign(x, x + x, executor);
      const index_t before = emulator().event_calls;
      for (int i = 0; i != 3; ++i) {
        assign(borrowed, x + x, executor);
        assign(x, borrowed + x, executor);
      }
      CHECK(emulator().event_calls == before);
      CHECK(to_host(x, on_new_stream())(0) == 162);
    }).join();
  }
  cudaFreeAsync(memory, cudaStreamPerThread);
}

TEST_CASE("a stream of the user's gets one event for a statement, and waits for none of its own") {
  const Cuda executor = on_new_stream();
  library::Vector x = a_three();
  assign(x, x + x, executor);
  const index_t before = emulator().event_calls;
  assign(x, x + x, executor);
  CHECK(emulator().event_calls == before + 1);
  CHECK(x(0).item() == 12);
}

TEST_CASE("a thread waits for the default stream of one that is still running") {
  std::thread([] {
    library::Vector x = a_three();
    for (const float expected : {6.F, 12.F}) {
      assign(x, x + x);
      std::thread([&] { CHECK(to_host(x, on_new_stream())(0) == expected); }).join();
    }
  }).join();
}

TEST_CASE("a capture of the default stream refuses work that it cannot wait for, and frees later") {
  std::thread([] {
    library::Vector x = a_three();
    synchronize();
    const index_t before = emulator().allocations;
    library::Vector brief = x + x;
    assign(x, x + x);
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal) ==
            cudaSuccess);
    CHECK_THROWS_WITH_AS(assign(x, x + x), doctest::Contains("synchronize"), CudaError);
    brief = library::Vector();
    REQUIRE(cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaSuccess);
    cudaGraphDestroy(graph);
    CHECK(library::Vector(x + x)(0).item() == 12);
    synchronize();
    CHECK(emulator().allocations == before);
    CHECK(emulator().early_frees == 0);
  }).join();
}

TEST_CASE("stream 0 is what the file that names it was compiled to mean") {
  // Of the two default streams, only the legacy one is waited for by a blocking stream.
  cudaStream_t blocking = on_new_stream(cudaStreamDefault).stream;
  library::Vector x = a_three();
  assign(x, x + x, Cuda{.stream = nullptr});
  CHECK(read_on(blocking, x.data()) == 6);
  library::double_on_stream_zero(x);
  CHECK(read_on(blocking, x.data()) == 6);
  CHECK(read_on(cudaStreamPerThread, x.data()) == 12);
}

TEST_CASE("borrowed memory is handed over after weft's work on it, on any stream") {
  void* memory = nullptr;
  REQUIRE(cudaMallocAsync(&memory, sizeof(float), cudaStreamPerThread) == cudaSuccess);
  const auto borrowed = device_view(static_cast<float*>(memory), 1);
  const Cuda receiver = on_new_stream();
  const library::Vector x = a_three();
  for (const Cuda& executor : {Cuda{}, on_new_stream()}) {
    for (const Cuda* consumer : {&receiver, static_cast<const Cuda*>(nullptr)}) {
      assign(borrowed, x + x, executor);
      const index_t waits = emulator().waits;
      detail::dlpack::hand_over(memory, /*is_writable=*/false, consumer);
      CHECK((emulator().waits == waits) == (consumer != nullptr));
      CHECK(read_on(receiver.stream, borrowed.data()) == 6);

      // A receiver that may write waits for reads too.
      const library::Vector sum = eval(borrowed + borrowed, executor);
      detail::dlpack::hand_over(memory, /*is_writable=*/true, consumer);
      REQUIRE(cudaMemsetAsync(memory, 0, sizeof(float), receiver.stream) == cudaSuccess);
      synchronize(receiver);
      CHECK(sum(0).item() == 12);
    }
  }
  cudaFreeAsync(memory, receiver.stream);
}

TEST_CASE("a shared library launches its own kernels, and tensors keep their order across it") {
  library::Vector x = a_three();
  assign(x, x + x, on_new_stream());
  const int before = library::launches();
  library::Vector y = library::square_plus_one(x, on_new_stream());
  CHECK(library::launches() == before + 1);
  x = library::Vector();
  assign(y, y + y, on_new_stream());
  CHECK(y(0).item() == 74);
}

}  // namespace
}  // namespace weft::test
