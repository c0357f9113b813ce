#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include <unistd.h>

#include "runner.hpp"

namespace weft::test {
namespace {

/// A case that takes longer than this hangs.
constexpr unsigned most_seconds = 120;

/// The end of the input is the end of the program.
void read_bytes(void* data, std::size_t bytes) {
  if (bytes != 0 && std::fread(data, 1, bytes, stdin) != bytes) std::_Exit(0);
}

std::size_t read_number() {
  std::size_t number = 0;
  read_bytes(&number, sizeof number);
  return number;
}

/// Writes the length and then the bytes.
template <class Container>
void write_part(const Container& items) {
  const std::size_t bytes = items.size() * sizeof items[0];
  std::fwrite(&bytes, sizeof bytes, 1, stdout);
  if (bytes != 0) std::fwrite(items.data(), 1, bytes, stdout);
}

/// The class and the message of what the statement throws, or nothing.
std::string failure_of(Statement& statement, Arguments& arguments) {
  try {
    statement(arguments);
  } catch (const IndexError& error) {
    return std::string("IndexError:") + error.what();
  } catch (const ValueError& error) {
    return std::string("ValueError:") + error.what();
  } catch (const std::exception& error) {
    return std::string("an exception:") + error.what();
  }
  return "";
}

std::unique_ptr<Arguments> run_next_case() {
  Statement& statement = *statements[read_number()];
  const std::size_t count = read_number();
  const std::size_t buffers = read_number();
  const auto threads = static_cast<int>(read_number());
  auto arguments = std::make_unique<Arguments>(count, buffers, threads, read_number() != 0);
  set_threads(threads);
  alarm(most_seconds);
  description.clear();
  write_part(failure_of(statement, *arguments));
  write_part(description.substr(0, description.find('\n')));
  arguments->write_outcome();
  alarm(0);
  std::fflush(stdout);
  return arguments;
}

}  // namespace

Arguments::Arguments(std::size_t count, std::size_t buffers, int threads, bool checks_data)
    : threads_(threads), checks_data_(checks_data), words_(count), calls_(count) {
  read_bytes(words_.data(), count * sizeof(Words));
  while (buffers_.size() != buffers) {
    std::vector<std::byte> contents(read_number());
    buffers_.emplace_back(map_buffer(contents.size(), read_number() != 0), contents.size());
    read_bytes(contents.data(), contents.size());
    copy_bytes(buffers_.back().data(), contents.data(), contents.size());
  }
}

Arguments::~Arguments() {
  for (const std::span<std::byte> buffer : buffers_) unmap_buffer(buffer.data(), buffer.size());
}

void* Arguments::address(const index_t* buffer_and_offset, std::size_t element_bytes) const {
  return buffers_[static_cast<std::size_t>(buffer_and_offset[0])].data() +
         buffer_and_offset[1] * static_cast<index_t>(element_bytes);
}

void Arguments::keep(std::span<const index_t> extents, const void* data,
                     std::size_t element_bytes) {
  extents_.assign(extents.begin(), extents.end());
  result_.resize(static_cast<std::size_t>(detail::element_count(extents)) * element_bytes);
  copy_bytes(result_.data(), data, result_.size());
}

void Arguments::write_outcome() const {
  write_part(extents_);
  write_part(result_);
  write_part(std::vector<std::int64_t>(calls_.begin(), calls_.end()));
  for (const std::span<std::byte> buffer : buffers_) {
    std::vector<std::byte> contents(buffer.size());
    copy_bytes(contents.data(), buffer.data(), buffer.size());
    write_part(contents);
  }
}

}  // namespace weft::test

int main() {
  // Each case's buffers outlive the making of the next one's, so that the addresses differ.
  std::unique_ptr<weft::test::Arguments> last;
  for (;;) last = weft::test::run_next_case();
}
