// State that each thread has to itself.
#pragma once

#include <concepts>

namespace weft::detail::cuda {

/// The calling thread's `T`; null once that has been destroyed, as it has when static objects are.
template <std::default_initializable T>
T* per_thread() {
  thread_local bool is_gone = false;
  struct Holder {
    Holder() = default;
    Holder(const Holder&) = delete;
    Holder& operator=(const Holder&) = delete;
    ~Holder() { is_gone = true; }
    T value;
  };
  if (is_gone) return nullptr;
  thread_local Holder holder;
  return &holder.value;
}

}  // namespace weft::detail::cuda
