// How a kernel says that a check of data has failed.
#pragma once

#include <exception>

namespace weft::detail {

/// Never reaches a user: the engine catches it, finds the first bad element, and throws for that.
struct BadData : std::exception {};

[[noreturn]] inline __attribute__((noinline, cold)) void throw_bad_data() { throw BadData(); }

}  // namespace weft::detail
