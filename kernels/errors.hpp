// The exceptions that weft throws.
#pragma once

#include <stdexcept>

namespace weft {

/// The base of every exception that weft throws, `std::bad_alloc` aside.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit together, or an extent or layout that cannot be.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An index outside its axis.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// A scalar or an element whose value the operation cannot take.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written as asked.
class IoError : public Error {
 public:
  using Error::Error;
};

/// A failure of the CUDA runtime, or the lack of a GPU.
class CudaError : public Error {
 public:
  using Error::Error;
};

}  // namespace weft
