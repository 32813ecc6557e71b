#include "dse/architectures/dataflow/search/proofs.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "dse/architectures/dataflow/search/aims.hpp"
#include "dse/architectures/dataflow/search/cheapest_path.hpp"
#include "dse/architectures/dataflow/search/guide.hpp"

namespace dse::dataflow {
namespace {

/// In Effort's units, for each resource; a few seconds.
constexpr std::int64_t work_for_proofs = 1'000'000'000;

/// Returns the resource's new proofs, with all designs.
Findings with_closed_gaps(const LayerMoves& moves, const SpaceFloors& floors, Findings findings,
                          Resource resource) {
  const Board& board = *moves.design().board;
  const double allowed = widest_gap * static_cast<double>(board.capacity[resource]);
  const Cycles fastest = std::ranges::min_element(findings.finds, {}, &Find::interval)->interval;
  std::vector<Proof> open = std::exchange(findings.proofs, {});
  std::erase_if(open, [&](const Proof& proof) { return proof.resource != resource; });

  // A proof holds for all shorter intervals too, so the longest come first.
  Guide guide(moves, floors);
  Effort effort{work_for_proofs};
  for (double least = 0; !open.empty();) {
    Proof proof = open.back();
    open.pop_back();
    least = proof.least = std::max(least, proof.least);
    // The search for latency may yet find a design that is this fast.
    if (proof.from < fastest)
      findings.proofs.push_back(
          {resource, std::exchange(proof.from, fastest), std::min(proof.until, fastest), least});
    if (proof.until <= fastest) continue;
    const double to_beat = std::ceil(findings.least_found(resource, proof.from) - allowed);
    std::optional<Find> find;
    if (least < to_beat && effort.left() > 0) {
      const Quest quest{resource_objective(board, resource), budget(moves.design()), to_beat,
                        rough_tolerance / 10};
      Guide::Tightened tightened = guide.tighten(quest, guide.paces_at(proof.until - 1), effort);
      least = proof.least = std::max(least, tightened.least);
      find = std::move(tightened.find);
    }
    if (!find) {
      findings.proofs.push_back(proof);
      continue;
    }
    if (find->interval > proof.from)
      open.push_back({resource, std::exchange(proof.from, find->interval), find->interval, least});
    open.push_back(proof);
    findings.finds.push_back(std::move(*find));
  }
  return findings;
}

/// On a board that is only just large enough, no shortlist may hold the few designs that fit.
void add_any_that_fits(const LayerMoves& moves, const SpaceFloors& floors, Findings& findings) {
  Quest quest{share_objective(*moves.design().board), budget(moves.design()), no_rival,
              rough_tolerance};
  quest.to_beat = value_to_beat(quest);
  Guide guide(moves, floors);
  Effort effort{work_for_proofs};
  if (std::optional<Find> find = guide.tighten(quest, guide.paces_at(any_interval), effort).find)
    findings.finds.push_back(std::move(*find));
}

}  // namespace

void close_gaps(const LayerMoves& moves, const SpaceFloors& floors, Findings& findings) {
  if (findings.finds.empty()) add_any_that_fits(moves, floors, findings);
  if (findings.finds.empty()) return;
  std::array<Findings, all_resources.size()> closed;
  tbb::parallel_for_each(all_resources, [&](Resource resource) {
    closed[index_of(resource)] = with_closed_gaps(moves, floors, findings, resource);
  });
  const std::size_t known = findings.finds.size();
  findings.proofs.clear();
  for (Findings& own : closed) {
    std::ranges::move(std::span(own.finds).subspan(known), std::back_inserter(findings.finds));
    std::ranges::move(own.proofs, std::back_inserter(findings.proofs));
  }
}

}  // namespace dse::dataflow
