#include "models/number/shared_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <queue>
#include <tuple>
#include <utility>

#include "models/support/integers.hpp"

namespace dse {
namespace {

/// A set of rows. The work grows with the square of a block's inputs, so blocks have no more of
/// them than they have rows.
using Rows = std::uint64_t;
constexpr int block_size = 64;
/// Rows that each extend the last, as in a triangular matrix, would otherwise become one long
/// chain.
constexpr int most_shared_levels = 8;
/// Of any signed digit of a 64-bit weight.
constexpr int most_shift = 64;

/// The rows that have a node as an addend with one shift.
struct Use {
  int shift = 0;
  Rows plus = 0;
  Rows minus = 0;

  Rows any() const { return plus | minus; }
};

struct Source {
  int node = 0;
  std::vector<Use> uses;
  Rows rows = 0;      ///< those of all uses
  Rows repeated = 0;  ///< those of several uses
};

/// The second source has `distance` more shift than the first.
struct Pair {
  int worth = 0;
  int first = 0;
  int second = 0;
  int distance = 0;
  bool is_opposite = false;

  auto operator<=>(const Pair&) const = default;
};

Rows rows_with_both(const Use& first, const Use& second, bool is_opposite) {
  return is_opposite ? (first.plus & second.minus) | (first.minus & second.plus)
                     : (first.plus & second.plus) | (first.minus & second.minus);
}

void add_use(Source& source, int shift, Rows rows, bool is_negative) {
  if (rows == 0) return;
  auto use = std::ranges::find(source.uses, shift, &Use::shift);
  if (use == source.uses.end()) use = source.uses.insert(use, {shift});
  (is_negative ? use->minus : use->plus) |= rows;
  source.repeated |= source.rows & rows;
  source.rows |= rows;
}

void add_digits(Source& source, Wide weight, Rows row) {
  for (int shift = 0; weight != 0; ++shift, weight /= 2) {
    if (weight % 2 == 0) continue;
    const bool is_negative = (weight & 3) == 3;
    add_use(source, shift, row, is_negative);
    weight += is_negative ? 1 : -1;
  }
}

class BlockSearch {
 public:
  explicit BlockSearch(AdderGraph& graph) : graph_(graph) {}

  void add_source(Source source) {
    sources_.push_back(std::move(source));
    const int newest = static_cast<int>(sources_.size()) - 1;
    for (int other = 0; other <= newest; ++other) offer(best_pair(other, newest));
  }

  /// A pair only ever loses worth, so one that has kept its worth is the best of all.
  void share() {
    while (!queue_.empty()) {
      const Pair known = queue_.top();
      queue_.pop();
      const Pair pair = best_pair(known.first, known.second);
      if (pair.worth == known.worth) add_source(extract(pair));
      offer(pair);
    }
  }

  void hand_over(std::span<MatrixRow> rows) const {
    for (const Source& source : sources_) {
      for (const Use& use : source.uses) {
        for (Rows left = use.any(); left != 0; left &= left - 1) {
          const int row = std::countr_zero(left);
          rows[row].addends.push_back({source.node, use.shift, (use.minus >> row & 1) != 0});
        }
      }
    }
  }

 private:
  void offer(const Pair& pair) {
    if (pair.worth > 0) queue_.push(pair);
  }

  /// Each use saves an adder as wide as the addends overlap. Joining an early addend to a
  /// late one deepens the graph.
  int worth_of(const Pair& pair, int uses) const {
    const GraphNode& first = graph_.nodes()[sources_[pair.first].node];
    const GraphNode& second = graph_.nodes()[sources_[pair.second].node];
    if (std::max(first.level, second.level) >= most_shared_levels) return 0;
    const int overlap_bits =
        std::min(first.bits(), second.bits() + pair.distance) - std::max(pair.distance, 0);
    return 2 * uses * overlap_bits - std::abs(first.level - second.level);
  }

  Pair best_pair(int first, int second) const {
    const std::vector<Use>& firsts = sources_[first].uses;
    const std::vector<Use>& seconds = sources_[second].uses;
    Pair best{0, first, second};
    // A shared sum needs two uses, and so two rows, or one row that has both sources twice.
    const Rows common = sources_[first].rows & sources_[second].rows;
    if ((common & (common - 1)) == 0 &&
        (common & sources_[first].repeated & sources_[second].repeated) == 0)
      return best;

    std::size_t distances = 0;
    for (const Use& a : firsts) {
      for (const Use& b : seconds) {
        if ((a.any() & b.any()) == 0 || (first == second && b.shift <= a.shift)) continue;
        Count& count = counts_[most_shift + b.shift - a.shift];
        distances_[distances] = b.shift - a.shift;
        distances += count.same + count.opposite == 0 ? 1 : 0;
        count.same += std::popcount(rows_with_both(a, b, false));
        count.opposite += std::popcount(rows_with_both(a, b, true));
      }
    }
    for (const int distance : std::span(distances_).first(distances)) {
      const auto [same, opposite] = std::exchange(counts_[most_shift + distance], {});
      if (std::max(same, opposite) < 2) continue;
      Pair pair{0, first, second, distance, opposite > same};
      pair.worth = worth_of(pair, std::max(same, opposite));
      best = std::max(best, pair);
    }
    return best;
  }

  /// Adds the pair's adder, and moves the pair's uses to it.
  Source extract(const Pair& pair) {
    Source& first = sources_[pair.first];
    Source& second = sources_[pair.second];
    const int first_shift = std::max(-pair.distance, 0);
    const Addend sum = graph_.add({first.node, first_shift},
                                  {second.node, first_shift + pair.distance, pair.is_opposite});
    Source made{sum.node};
    for (Use& a : first.uses) {
      const auto b = std::ranges::find(second.uses, a.shift + pair.distance, &Use::shift);
      if (b == second.uses.end()) continue;
      const Rows rows = rows_with_both(a, *b, pair.is_opposite);
      add_use(made, a.shift - first_shift, rows & a.plus, sum.is_negative);
      add_use(made, a.shift - first_shift, rows & a.minus, !sum.is_negative);
      for (Use* use : {&a, &*b}) *use = {use->shift, use->plus & ~rows, use->minus & ~rows};
    }
    for (Source* source : {&first, &second}) {
      std::erase_if(source->uses, [](const Use& use) { return use.any() == 0; });
      source->rows = source->repeated = 0;
      for (const Use& use : source->uses) {
        source->repeated |= source->rows & use.any();
        source->rows |= use.any();
      }
    }
    return made;
  }

  struct Count {
    int same = 0;
    int opposite = 0;
  };

  AdderGraph& graph_;
  std::vector<Source> sources_;
  std::priority_queue<Pair> queue_;
  // The working memory of best_pair, which leaves the counts at zero.
  mutable std::array<Count, 2 * most_shift + 1> counts_{};
  mutable std::array<int, 2 * most_shift + 2> distances_{};
};

/// The size of the fewest equal blocks.
int even_block(std::int64_t count) {
  return static_cast<int>(ceil_div(count, ceil_div(count, block_size)));
}

}  // namespace

void share_sums(AdderGraph& graph, int first_input, std::span<MatrixRow> rows) {
  const auto inputs = static_cast<int>(rows.front().weights.size());
  const int block_inputs = even_block(inputs);
  const std::size_t block_rows = even_block(std::ssize(rows));
  for (std::size_t first_row = 0; first_row < rows.size(); first_row += block_rows) {
    const std::span block = rows.subspan(first_row, std::min(block_rows, rows.size() - first_row));
    for (int start = 0; start < inputs; start += block_inputs) {
      BlockSearch search(graph);
      for (int input = start; input < std::min(start + block_inputs, inputs); ++input) {
        Source source{first_input + input};
        for (std::size_t row = 0; row < block.size(); ++row)
          add_digits(source, block[row].weights[input], Rows{1} << row);
        search.add_source(std::move(source));
      }
      search.share();
      search.hand_over(block);
    }
  }
}

}  // namespace dse
