// NumPy, PyTorch and JAX as contestants. Their turns are taken by python/worker.py, on copies of a
// problem's buffers, and their results come back to be checked like any other's.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <omp.h>

#include "harness/child.hpp"
#include "harness/entry.hpp"

namespace bench {

/// The text of the next reply of a worker. An error is thrown as a `PeerError`.
inline std::string reply_of(Child& worker) {
  const std::string reply = worker.read_line();
  const std::string text = reply.substr(reply.find(' ') + 1);
  return reply.starts_with("ok ") ? text : throw PeerError(text);
}

inline std::string ask(Child& worker, const std::string& request) {
  worker.write_line(request);
  return reply_of(worker);
}

/// A problem that a worker holds a copy of, from its first check for as long as this lives.
class RemoteProblem {
 public:
  RemoteProblem(Child& worker, std::string name, const Problem& data)
      : worker_(&worker), name_(std::move(name)), data_(&data) {}
  RemoteProblem(const RemoteProblem&) = delete;
  RemoteProblem& operator=(const RemoteProblem&) = delete;
  ~RemoteProblem() { tell("unload"); }

  /// Returns the peer's extra memory. The problem must have been reset.
  index_t fetch_results(const std::string& peer) {
    if (!std::exchange(is_loaded_, true)) load();
    const index_t extra_bytes = std::stoll(ask(*worker_, "check " + peer));
    for (const Block& block : data_->blocks()) {
      if (block.role == Block::Role::input) continue;
      worker_->read(block.data, static_cast<std::size_t>(block.bytes));
    }
    return extra_bytes;
  }

  void repeat(const std::string& peer, index_t calls) {
    ask(*worker_, "run " + peer + ' ' + std::to_string(calls));
  }

  void rest() { tell("rest"); }

 private:
  void load() {
    static constexpr std::array roles{"input ", "output ", "updated "};
    const Shapes shapes = data_->shapes();
    worker_->write_line("load " + name_ + ' ' + std::to_string(data_->draws()) + ' ' +
                        std::to_string(shapes.size()));
    for (std::size_t i = 0; i != shapes.size(); ++i) {
      const Block& block = data_->blocks().at(i);
      std::string heading = roles.at(static_cast<std::size_t>(block.role)) + block.type;
      for (const index_t extent : shapes[i]) heading += ' ' + std::to_string(extent);
      worker_->write_line(heading);
      worker_->write(block.data, static_cast<std::size_t>(block.bytes));
    }
    reply_of(*worker_);
  }

  /// A request between turns, which matters only while the worker lives.
  void tell(const char* request) noexcept {
    try {
      ask(*worker_, request);
    } catch (const PeerError&) {  // NOLINT(bugprone-empty-catch): its next turn reports it.
    }
  }

  Child* worker_;
  std::string name_;
  const Problem* data_;
  bool is_loaded_ = false;
};

/// One worker for each thread count, since JAX fixes its count when it starts.
class PythonPeers {
 public:
  /// The interpreter, and what worker.py needs.
  struct Paths {
    std::string python;
    std::string worker;
    std::string heap_meter;
    std::string cache;
  };

  explicit PythonPeers(Paths paths) : paths_(std::move(paths)) {}

  /// Starts the workers and enters their peers for the workloads that they have. Returns their
  /// versions.
  std::string enter(const std::vector<int>& thread_counts) {
    std::string versions;
    for (const int threads : thread_counts) versions = start_worker(threads);
    for (const Entry& model : std::vector(all_entries())) {
      if (model.contestant != Contestant::weft) continue;
      for (const Contestant who : peers_for(model.own_name())) {
        const auto set_up = [this, who, name = model.own_name()](const Problem& data) {
          return runner_of(std::string(name_of(who)), name, data);
        };
        all_entries().push_back({model.workload, who, model.make_problem, set_up});
      }
    }
    return versions;
  }

 private:
  static std::vector<Contestant> peers_for(std::string_view workload) {
    using enum Contestant;
    if (is_headline(workload)) return {numpy, torch, torch_compile, jax};
    if (std::ranges::count(library_workloads, workload) != 0) return {numpy, torch};
    if (std::ranges::count(sampler_workloads, workload) != 0) return {numpy, torch};
    if (std::ranges::count(gradient_workloads, workload) != 0) return {torch, torch_compile, jax};
    return {};
  }

  std::string start_worker(int threads) {
    const std::vector command{paths_.python, paths_.worker, std::to_string(threads),
                              paths_.heap_meter, paths_.cache};
    try {
      return ask(workers_.try_emplace(threads, command).first->second, "versions");
    } catch (const PeerError& error) {
      throw PeerError("--python needs NumPy, PyTorch and JAX in " + paths_.python + ": " +
                      error.what());
    }
  }

  /// The peers of one workload, size and thread count share a copy, which goes with their runners.
  Runner runner_of(const std::string& peer, const std::string& workload, const Problem& data) {
    std::shared_ptr<RemoteProblem> copy = copy_.lock();
    if (!copy) {
      copy = std::make_shared<RemoteProblem>(workers_.at(omp_get_max_threads()), workload, data);
      copy_ = copy;
    }
    return {.repeat = [=](index_t calls) { copy->repeat(peer, calls); },
            .fetch_results = [=] { return copy->fetch_results(peer); },
            .rest = [=] { copy->rest(); }};
  }

  Paths paths_;
  std::map<int, Child> workers_;
  std::weak_ptr<RemoteProblem> copy_;
};

}  // namespace bench
