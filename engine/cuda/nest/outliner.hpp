// Works out, at compile time, which kernels a statement has and the outline of each.
#pragma once

#include <algorithm>
#include <bit>

#include <weft/engine/cuda/nest/placer.hpp>
#include <weft/engine/cuda/nest/registers.hpp>

namespace weft::detail::cuda {

/// Beyond this many operations for one lane, straight-line code is too long to be worth its size.
inline constexpr int most_unrolled_work = 3000;

/// Follows the reads between the stages of an outline that has been placed.
class Tracer {
 public:
  constexpr Tracer(Outline& outline, const SiteTable& sites) : out_(outline), sites_(sites) {}

  constexpr void trace() {
    if (out_.refusal != nest::Refusal::none) return;
    int work = 0;
    for (int use = 1; use != out_.use_count; ++use) work += note_use(out_.uses[use]);
    if (work > most_unrolled_work) out_.refusal = nest::Refusal::too_large;
    for (int place = 0; place != out_.stage_count - 1; ++place) find_phase(out_.order[place]);
    reads_[0] = 1;
    for (int place = out_.stage_count - 2; place >= 0; --place) find_readers(out_.order[place]);
  }

 private:
  constexpr int note_use(const UseOutline& use) {
    const nest::SiteFacts& own = sites_.facts(use.site);
    const int width = nest::width_of(own.binding) * nest::width_of(own.folded);
    if (width > nest::most_width) out_.refusal = nest::Refusal::too_large;
    if (!use.is_inlined()) return 0;
    if (own.is_costly && sites_.subtree(use.site).has_repeats)
      out_.refusal = nest::Refusal::repeated;
    out_.facts.has_checks = out_.facts.has_checks || own.is_check;
    out_.facts.has_functions = out_.facts.has_functions || own.holds_function;
    return std::min(own.work, costly_work) * width;
  }

  [[nodiscard]] constexpr bool is_arithmetic(const UseOutline& use) const {
    const nest::SiteFacts& own = sites_.facts(use.site);
    const bool is_cheap = own.kind == nest::SiteKind::operation && !own.is_costly;
    return use.stage != 0 ||
           (!use.is_hoisted && (is_cheap || own.kind == nest::SiteKind::constant));
  }

  constexpr void find_phase(int number) {
    StageOutline& stage = out_.stages[number];
    stage.is_arithmetic = stage.home == 0 && stage.loop == 0;
    for (int use = 1; use != out_.use_count; ++use) {
      if (out_.uses[use].consumer != number) continue;
      stage.is_arithmetic = stage.is_arithmetic && is_arithmetic(out_.uses[use]);
      const StageOutline& read = out_.stages[out_.uses[use].stage];
      stage.phase = std::max(stage.phase, read.phase + (read.loop != 0 && read.home == 0 ? 1 : 0));
    }
    if (stage.is_store) out_.facts.store_phase = std::max(out_.facts.store_phase, stage.phase);
  }

  /// Finds how many instances a stage may have, and passes on who needs it.
  constexpr void find_readers(int number) {
    StageOutline& stage = out_.stages[number];
    const nest::SiteFacts& own = sites_.facts(stage.site);
    if (stage.is_store) {
      reads_[number] = 1;
      stage.stores = 1U << (nest::most_children - stores_++);
    }
    stage.capacity =
        std::min(reads_[number] / reads_[out_.loops[stage.home].owner], most_instances);
    stage.is_checked =
        stage.is_checked || (!stage.is_store && own.is_check) || has_checked_stage(stage.loop);
    // What a `let` reads is read once, for the first store that needs it.
    const unsigned readers = own.is_let ? stage.stores & (0 - stage.stores) : stage.stores;
    stage.is_early = stage.home != out_.facts.store_loop || stage.is_checked || stage.loop != 0 ||
                     std::popcount(readers) > 1;
    for (int use = 1; use != out_.use_count; ++use) {
      const int read = out_.uses[use].stage;
      if (read == 0 || out_.uses[use].consumer != number) continue;
      reads_[read] += reads_[number];
      out_.stages[read].stores |= readers;
      out_.stages[read].is_checked = out_.stages[read].is_checked || stage.is_checked;
    }
  }

  /// Whether a check of data is in a fold's `loop`, or in one inside that.
  [[nodiscard]] constexpr bool has_checked_stage(int loop) const {
    for (int number = 1; loop != 0 && number != out_.stage_count; ++number) {
      const StageOutline& stage = out_.stages[number];
      if (stage.home == loop &&
          (sites_.facts(stage.site).is_check || has_checked_stage(stage.loop)))
        return true;
    }
    return false;
  }

  Outline& out_;
  const SiteTable& sites_;
  int reads_[most_stages]{};
  int stores_ = 0;
};

/// How often each site is computed, over all the kernels of a statement.
class Census {
 public:
  constexpr explicit Census(SiteTable& sites) : sites_(sites) {}

  constexpr void count(const Outline& outline) {
    int readers[most_stages]{};
    for (int number = 1; number != outline.use_count; ++number) {
      const UseOutline& use = outline.uses[number];
      if (use.stage != 0 && ++readers[use.stage] > 1) is_shared_[use.site] = true;
      if (use.stage != 0 && outline.stages[use.stage].capacity > 1 &&
          sites_.subtree(use.site).has_function)
        is_shared_[use.site] = true;
      if (use.stage != 0) is_stage_[use.site] = true;
      if (use.is_inlined()) ++computed_[use.site];
      if (use.is_inlined() && sites_.facts(use.site).holds_function && !runs_once(outline, use))
        ++computed_[use.site];
    }
  }

  /// A sum must have one value, and a user's function sees each element once; so either is hoisted
  /// if it is computed in two places. A stage with one reader need be none.
  constexpr void conclude() const {
    for (int site = 0; site != sites_.statement(); ++site) {
      const nest::SiteFacts& own = sites_.facts(site);
      const bool is_once = own.holds_function || (own.is_sum && sites_.subtree(site).is_long_fold);
      Treatment& treatment = sites_.treatments[site];
      if (treatment == Treatment::usual && is_stage_[site] && !is_shared_[site])
        treatment = Treatment::inlined;
      if (is_once && computed_[site] > 1) treatment = Treatment::hoisted;
    }
  }

 private:
  /// Whether one thread computes each element of a use, and for one instance of any fold.
  [[nodiscard]] constexpr bool runs_once(const Outline& outline, const UseOutline& use) const {
    if (sites_.subtree(use.site).axes != outline.axes_around(use.loop)) return false;
    for (int loop = use.loop; loop != 0; loop = outline.loops[loop].parent) {
      if (outline.stages[outline.loops[loop].owner].capacity > 1) return false;
    }
    return outline.loops[use.loop].is_innermost ||
           (use.loop == 0 && outline.stages[use.consumer].is_store);
  }

  SiteTable& sites_;
  int computed_[nest::most_sites]{};
  bool is_stage_[nest::most_sites]{};
  bool is_shared_[nest::most_sites]{};
};

/// The sites of a statement with their final treatments, or else why it cannot be a nest.
struct Survey {
  SiteTable sites;
  nest::Refusal refusal = nest::Refusal::none;
};

constexpr Outline placed(SiteTable& sites, int root) {
  Outline outline;
  Placer(outline, sites).place_kernel(root);
  Tracer(outline, sites).trace();
  return outline;
}

constexpr Survey survey_of(const nest::Vertex* vertices, int count) {
  Survey survey{{vertices, count}};
  Treatment* const treatments = survey.sites.treatments;
  for (Treatment before[nest::most_sites]{};; std::copy_n(treatments, count, before)) {
    Census census(survey.sites);
    for (int root = count - 1; root >= 0; --root) {
      if (root != count - 1 && treatments[root] != Treatment::hoisted) continue;
      const Outline outline = placed(survey.sites, root);
      survey.refusal = outline.refusal;
      if (outline.refusal != nest::Refusal::none) return survey;
      census.count(outline);
    }
    if (std::equal(treatments, treatments + count, before)) census.conclude();
    if (std::equal(treatments, treatments + count, before)) return survey;
  }
}

/// The kernel of `root`, which is the statement or a hoisted site.
constexpr Outline outline_of(SiteTable sites, int root) {
  Outline outline = placed(sites, root);
  RegisterPlanner(outline, sites).plan();
  return outline;
}

}  // namespace weft::detail::cuda
