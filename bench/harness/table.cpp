#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <functional>
#include <iomanip>
#include <iterator>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "harness/scores.hpp"
#include "harness/table.hpp"
#include "harness/targets.hpp"

namespace bench {
namespace {

constexpr std::array libraries{Contestant::weft,    Contestant::op_by_op,      Contestant::eigen,
                               Contestant::xtensor, Contestant::mkl,           Contestant::numpy,
                               Contestant::torch,   Contestant::torch_compile, Contestant::jax};

using Rows = std::vector<Row>;
/// A heading and its cells.
using Cells = std::vector<std::string>;

struct Column {
  std::string heading;
  std::function<std::string(const Row&)> cell;
};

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

std::string threads_text(int threads) {
  return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

struct Unit {
  const char* name;
  double seconds;
};

/// The largest unit in which the group's shortest time keeps two digits.
Unit unit_of(const Rows& rows) {
  double shortest = 1;
  for (const Row& row : rows) {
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

/// Aligns the columns, and leaves out those whose cells are all empty.
void print_cells(std::ostream& out, const std::vector<Cells>& columns) {
  Cells lines(columns.front().size());
  if (lines.size() == 1) return;
  for (const Cells& cells : columns) {
    if (std::all_of(cells.begin() + 1, cells.end(), std::mem_fn(&std::string::empty))) continue;
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i != cells.size(); ++i) {
      const std::string padding(width - cells[i].size(), ' ');
      lines[i] += lines[i].empty() ? cells[i] + padding : "  " + padding + cells[i];
    }
  }
  out << '\n';
  for (const std::string& text : lines) {
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

/// Prints the workload and the thread count of each row, and then `columns`.
void print_rows(std::ostream& out, const std::string& title, const Rows& rows,
                std::vector<Column> columns) {
  columns.insert(columns.begin(),
                 {{title, [](const Row& row) { return row.workload; }},
                  {"threads", [](const Row& row) { return std::to_string(row.threads); }}});
  std::vector<Cells> table;
  for (const Column& column : columns) {
    Cells& cells = table.emplace_back(Cells{column.heading});
    for (const Row& row : rows) cells.push_back(column.cell(row));
  }
  print_cells(out, table);
}

template <std::predicate<const Row&> Test>
Rows rows_where(const Scores& scores, Test test) {
  Rows rows;
  std::ranges::copy_if(scores.rows, std::back_inserter(rows), test);
  return rows;
}

void print_times(std::ostream& out, const Scores& scores, const std::string& group, Size size) {
  using enum Contestant;
  const Rows rows =
      rows_where(scores, [&](const Row& row) { return row.group == group && row.size == size; });
  const Unit unit = unit_of(rows);
  const auto lead = [](const Row& row) {
    const Contestant fastest = row.fastest_peer();
    const bool is_only_eigen = fastest == eigen && row.scores.size() - row.scores.count(loop) == 2;
    return is_only_eigen ? "" : fixed(row[fastest].seconds / row[weft].seconds, 2);
  };
  const auto speed = [](const Row& row) { return fixed(row[weft].bytes_per_second / 1e9, 1); };
  const auto share = [&](const Row& row) {
    return fixed(100 * scores.share_of_limit(row), 0, "%");
  };
  std::vector<Column> columns;
  columns.reserve(libraries.size());
  for (const Contestant who : libraries) columns.push_back(time_column(who, unit));
  columns.insert(columns.end(), {time_column(loop, unit),
                                 time_column(baseline, unit),
                                 ratio_column(eigen, weft),
                                 {"fastest/weft", lead},
                                 ratio_column(weft, loop),
                                 ratio_column(weft, baseline),
                                 {"GB/s", speed}});
  // Work that takes microseconds never leaves the cache.
  if (unit.seconds >= 1e-3) columns.push_back({"of limit", share});
  columns.push_back(heap_column(weft));
  print_rows(out, group + ", " + std::string(name_of(size)) + ", " + unit.name, rows, columns);
}

void print_memory(std::ostream& out, const Scores& scores, Size size) {
  if (!HeapMeter::is_available) return;
  std::vector<Column> columns;
  columns.reserve(libraries.size());
  for (const Contestant who : libraries) columns.push_back(heap_column(who));
  const Rows rows = rows_where(
      scores, [&](const Row& row) { return row.size == size && is_headline(row.workload); });
  print_rows(out, "extra memory, " + std::string(name_of(size)), rows, columns);
}

/// What ten times the work does to weft's time and memory, beside Eigen's time.
void print_growth(std::ostream& out, const Scores& scores) {
  using enum Contestant;
  const auto large = [&](const Row& row) {
    return scores.at(row.workload, Size::large, row.threads);
  };
  const auto growth = [&](Contestant who) {
    return
        [&, who](const Row& row) { return fixed(row[who].seconds / large(row)[who].seconds, 1); };
  };
  const Rows rows = rows_where(
      scores, [&](const Row& row) { return row.size == Size::huge && !large(row).scores.empty(); });
  print_rows(
      out, "huge over large", rows,
      {{"weft's time", growth(weft)},
       {"eigen's time", growth(eigen)},
       {"+weft, large", [&](const Row& row) { return bytes_text(large(row)[weft].extra_bytes); }},
       {"+weft, huge", heap_column(weft).cell}});
}

void print_targets(std::ostream& out, const Scores& scores, int threads) {
  std::vector<Cells> table{{"targets on " + threads_text(threads)},
                           {"workload"},
                           {"against"},
                           {"measured"},
                           {"target"},
                           {""}};
  for (const Target& target : targets_of(scores, threads)) {
    const Cells cells{target.measure,
                      target.workload,
                      target.against,
                      fixed(target.value, 2),
                      (target.is_floor ? ">= " : "<= ") + fixed(target.bound, 2),
                      target.is_met() ? "" : "MISSED"};
    for (std::size_t i = 0; i != cells.size(); ++i) table[i].push_back(cells[i]);
  }
  print_cells(out, table);
}

void print_legend(std::ostream& out, const Scores& scores) {
  out << "\nTimes are medians of the rounds. GB/s is weft's least traffic over its time.\n"
         "fastest is the fastest other library that ran.\n"
         "+name is that contestant's peak heap in one call, beyond its result, in bytes.\n";
  for (const Row& row : scores.rows) {
    if (!row.scores.contains(Contestant::limit)) continue;
    out << "The memory limit on " << threads_text(row.threads) << " is "
        << fixed(row[Contestant::limit].bytes_per_second / 1e9, 1) << " GB/s at the "
        << name_of(row.size) << " size.\n";
  }
}

}  // namespace

void print_table(std::ostream& out, const std::deque<Measurement>& measurements) {
  const Scores scores(measurements);
  if (scores.rows.empty()) return;
  for (const Size size : scores.distinct(&Row::size)) {
    for (const std::string& group : scores.distinct(&Row::group))
      print_times(out, scores, group, size);
    print_memory(out, scores, size);
  }
  print_growth(out, scores);
  for (const int threads : scores.distinct(&Row::threads)) print_targets(out, scores, threads);
  print_legend(out, scores);
}

}  // namespace bench
