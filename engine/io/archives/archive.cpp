#include <algorithm>
#include <numeric>
#include <set>

#include <weft/engine/io/archives/archive.hpp>
#include <weft/engine/io/files/messages.hpp>
#include <weft/kernels/errors.hpp>

namespace weft::detail::io {
namespace {

/// A few of the names, for a caller who has asked for another.
std::string some_names(std::span<const std::string> names) {
  constexpr std::size_t shown = 4;
  if (names.empty()) return "no arrays";
  std::string text;
  for (const std::string& name : names.first(std::min(shown, names.size()))) {
    text += (text.empty() ? "'" : ", '") + excerpt(name, 80) + "'";
  }
  if (names.size() > shown) text += " and " + std::to_string(names.size() - shown) + " more";
  return text;
}

}  // namespace

ArrayInfo ArchiveReader::info(std::string_view name) const {
  ArrayInfo result;
  with_array(name, [&](std::size_t number) { result = info_at(number); });
  return result;
}

void ArchiveReader::load(std::string_view name, const Request& request) const {
  with_array(name, [&](std::size_t number) { load_at(number, request); });
}

void ArchiveReader::set_names(std::vector<std::string> names) {
  names_ = std::move(names);
  sorted_.resize(names_.size());
  std::iota(sorted_.begin(), sorted_.end(), std::size_t{0});
  const auto name_of = [&](std::size_t number) -> std::string_view { return names_[number]; };
  std::ranges::sort(sorted_, {}, name_of);
  const auto twice = std::ranges::adjacent_find(sorted_, {}, name_of);
  if (twice == sorted_.end()) return;
  throw IoError("it has two arrays named '" + excerpt(name_of(*twice), 80) + "'");
}

void ArchiveReader::with_array(std::string_view name,
                               const std::function<void(std::size_t)>& work) const {
  with_context(format_, path_, [&] {
    const std::size_t number = number_of(name);
    with_context(in_quotes(name), [&] { work(number); });
  });
}

std::size_t ArchiveReader::number_of(std::string_view name) const {
  const auto name_of = [&](std::size_t number) -> std::string_view { return names_[number]; };
  const auto found = std::ranges::lower_bound(sorted_, name, {}, name_of);
  if (found != sorted_.end() && name_of(*found) == name) return *found;
  throw IoError("it has no array named " + in_quotes(name) + "; it has " + some_names(names_));
}

void check_distinct_names(std::span<const NamedArray> arrays) {
  std::set<std::string_view> seen;
  for (const NamedArray& each : arrays) {
    if (!seen.insert(each.name).second) {
      throw ValueError("two arrays are named " + in_quotes(each.name));
    }
  }
}

}  // namespace weft::detail::io
