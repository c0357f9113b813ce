#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <limits>
#include <map>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "harness/table.hpp"

namespace bench {
namespace {

/// Stands for what was not measured. It passes through ratios and prints as an empty cell.
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// One contestant's figures.
struct Score {
  double seconds = missing;
  double bytes_per_second = missing;
  double extra_bytes = missing;
};

/// One workload at one thread count.
struct Row {
  std::string workload;
  int threads;
  std::map<Contestant, Score> scores;

  Score operator[](Contestant contestant) const {
    return scores.contains(contestant) ? scores.at(contestant) : Score{};
  }
};

struct Group {
  std::string name;
  std::vector<Row> rows;
};

struct Column {
  std::string heading;
  std::function<std::string(const Row&)> cell;
};

/// The memory limit at each thread count, in bytes per second.
using Limits = std::map<int, double>;

Score score_of(const Measurement& measurement) {
  const double seconds = median(measurement.seconds);
  return {seconds, static_cast<double>(measurement.least_bytes) / seconds,
          HeapMeter::is_available ? static_cast<double>(measurement.extra_bytes) : missing};
}

/// Relies on the measurements of a row, and the rows of a group, being adjacent.
std::vector<Group> groups_of(const std::deque<Measurement>& measurements) {
  std::vector<Group> groups;
  for (const Measurement& measurement : measurements) {
    if (measurement.seconds.empty()) continue;
    const std::string& name = measurement.entry->workload;
    const std::string group = name.substr(0, name.find('/'));
    const std::string workload = name.substr(name.find('/') + 1);
    if (groups.empty() || groups.back().name != group) groups.push_back({group, {}});
    auto& rows = groups.back().rows;
    if (rows.empty() || rows.back().workload != workload ||
        rows.back().threads != measurement.threads) {
      rows.push_back({workload, measurement.threads, {}});
    }
    rows.back().scores[measurement.entry->contestant] = score_of(measurement);
  }
  return groups;
}

Limits limits_of(const std::deque<Measurement>& measurements) {
  Limits limits;
  for (const Measurement& measurement : measurements) {
    if (measurement.entry->contestant == Contestant::limit && !measurement.seconds.empty()) {
      limits[measurement.threads] = score_of(measurement).bytes_per_second;
    }
  }
  return limits;
}

std::string fixed(double value, int decimals, const char* suffix = "") {
  if (std::isnan(value)) return {};
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value << suffix;
  return text.str();
}

std::string bytes_text(double bytes) {
  if (bytes < 0x1p10) return fixed(bytes, 0);
  return bytes < 0x1p20 ? fixed(bytes / 0x1p10, 0, "K") : fixed(bytes / 0x1p20, 0, "M");
}

struct Unit {
  const char* name;
  double seconds;
};

/// The largest unit in which the group's shortest time keeps two digits.
Unit unit_of(const Group& group) {
  double shortest = 1;
  for (const Row& row : group.rows) {
    for (const auto& [contestant, score] : row.scores) shortest = std::min(shortest, score.seconds);
  }
  if (shortest >= 1e-4) return {"ms", 1e-3};
  return shortest >= 1e-7 ? Unit{"us", 1e-6} : Unit{"ns", 1e-9};
}

Column time_column(Contestant who, Unit unit) {
  return {std::string(name_of(who)),
          [=](const Row& row) { return fixed(row[who].seconds / unit.seconds, 2); }};
}

Column ratio_column(Contestant over, Contestant under) {
  return {std::string(name_of(over)) + '/' + std::string(name_of(under)),
          [=](const Row& row) { return fixed(row[over].seconds / row[under].seconds, 2); }};
}

Column heap_column(Contestant who) {
  return {'+' + std::string(name_of(who)),
          [=](const Row& row) { return bytes_text(row[who].extra_bytes); }};
}

std::vector<Column> columns_of(const Group& group, const Limits& limits) {
  using enum Contestant;
  const Unit unit = unit_of(group);
  const auto speed = [](const Row& row) { return fixed(row[weft].bytes_per_second / 1e9, 1); };
  const auto share = [&limits](const Row& row) {
    const double most = limits.contains(row.threads) ? limits.at(row.threads) : missing;
    return fixed(100 * row[weft].bytes_per_second / most, 0, "%");
  };
  std::vector<Column> columns{
      {group.name + ", " + unit.name, [](const Row& row) { return row.workload; }},
      {"threads", [](const Row& row) { return std::to_string(row.threads); }}};
  for (const Contestant who : {weft, op_by_op, eigen, xtensor, baseline}) {
    columns.push_back(time_column(who, unit));
  }
  columns.push_back(ratio_column(eigen, weft));
  columns.push_back(ratio_column(weft, baseline));
  columns.push_back({"GB/s", speed});
  // Work that takes microseconds never leaves the cache.
  if (unit.seconds >= 1e-3) columns.push_back({"of limit", share});
  for (const Contestant who : {weft, op_by_op, eigen, xtensor}) columns.push_back(heap_column(who));
  return columns;
}

/// Adds a column to the heading and the rows in `lines`, unless all of its cells are empty.
void append(const Column& column, const std::vector<Row>& rows, std::vector<std::string>& lines) {
  std::vector<std::string> cells{column.heading};
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, cells.emplace_back(column.cell(row)).size());
  if (width == 0) return;
  width = std::max(width, column.heading.size());
  for (std::size_t i = 0; i != cells.size(); ++i) {
    const std::string padding(width - cells[i].size(), ' ');
    lines[i] += lines[i].empty() ? cells[i] + padding : "  " + padding + cells[i];
  }
}

void print_group(std::ostream& out, const Group& group, const Limits& limits) {
  std::vector<std::string> lines(group.rows.size() + 1);
  for (const Column& column : columns_of(group, limits)) append(column, group.rows, lines);
  out << '\n';
  for (const std::string& text : lines) {
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace

void print_table(std::ostream& out, const std::deque<Measurement>& measurements) {
  const std::vector<Group> groups = groups_of(measurements);
  if (groups.empty()) return;
  const Limits limits = limits_of(measurements);
  for (const Group& group : groups) print_group(out, group, limits);
  out << "\nTimes are medians of the rounds. GB/s is weft's least traffic over its time.\n"
         "+name is that contestant's peak heap in one call, temporaries included, in bytes.\n";
  for (const auto& [threads, limit] : limits) {
    out << "The memory limit on " << threads << (threads == 1 ? " thread" : " threads") << " is "
        << fixed(limit / 1e9, 1) << " GB/s.\n";
  }
}

}  // namespace bench
