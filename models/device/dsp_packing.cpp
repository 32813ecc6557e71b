#include "models/device/dsp_packing.hpp"

#include <algorithm>
#include <tuple>

#include "models/layers/checked.hpp"
#include "models/support/integers.hpp"

namespace dse {
namespace {

constexpr int sum_bits = 48;

PackedOperand packed(const Factors& factors, int lanes, int stride, int lane_bits) {
  const int pitch_bits = stride * lane_bits;
  RawRange range;
  for (int lane = 0; lane < lanes; ++lane) {
    range.low += factors.range.low << lane * pitch_bits;
    range.high += factors.range.high << lane * pitch_bits;
  }
  const bool is_signed = factors.is_signed;
  const int fields_bits = (lanes - 1) * pitch_bits + factors.field_bits + (is_signed ? 0 : 1);
  return {lanes, stride, std::max(range.signed_bits(), fields_bits), is_signed && lanes > 1};
}

class PackingSearch {
 public:
  PackingSearch(const DspMode& ports, const Factors& values, const Factors& weights, int terms)
      : ports_(ports),
        values_(values),
        weights_(weights),
        products_(checked_product(values.range, weights.range)),
        terms_(terms) {}

  /// Tries every layout for chains of this length.
  void try_chains(int chain_terms) {
    const int lane_bits =
        std::max({RawRange{chain_terms * products_.low, chain_terms * products_.high}.signed_bits(),
                  values_.field_bits + 1, weights_.field_bits + 1});
    const int most_lanes = sum_bits / lane_bits;
    for (int value_lanes = 1; value_lanes <= std::min(values_.count, most_lanes); ++value_lanes) {
      for (int weight_lanes = 1; weight_lanes <= std::min(weights_.count, most_lanes / value_lanes);
           ++weight_lanes) {
        for (const bool weights_are_close : {true, false}) {
          DspPacking packing{.values = packed(values_, value_lanes,
                                              weights_are_close ? weight_lanes : 1, lane_bits),
                             .weights = packed(weights_, weight_lanes,
                                               weights_are_close ? 1 : value_lanes, lane_bits),
                             .lane_bits = lane_bits,
                             .chain_terms = chain_terms};
          offer(packing);
          packing.weights_are_wide = false;
          offer(packing);
        }
      }
    }
  }

  const std::optional<DspPacking>& best() const { return best_; }

 private:
  /// Only the wide port may have a pre-adder.
  auto rank(const DspPacking& packing) const {
    return std::tuple(std::int64_t{ceil_div(values_.count, packing.values.lanes)} *
                          ceil_div(weights_.count, packing.weights.lanes),
                      ceil_div(terms_, packing.chain_terms), packing.narrow().borrows,
                      packing.wide().borrows, packing.chain_terms, packing.lanes());
  }

  void offer(const DspPacking& packing) {
    if (packing.wide().bits <= ports_.wide_bits && packing.narrow().bits <= ports_.narrow_bits &&
        packing.wide().bits + packing.narrow().bits <= sum_bits &&
        (!best_ || rank(packing) < rank(*best_)))
      best_ = packing;
  }

  const DspMode& ports_;
  const Factors& values_;
  const Factors& weights_;
  RawRange products_;
  int terms_;
  std::optional<DspPacking> best_;
};

}  // namespace

std::optional<DspPacking> best_packing(const DspMode& ports, const Factors& values,
                                       const Factors& weights, int terms, int most_chain_terms) {
  if (values.field_bits + weights.field_bits >= sum_bits) return std::nullopt;
  PackingSearch search(ports, values, weights, terms);
  for (int chain_terms = 1; chain_terms <= std::min(terms, most_chain_terms); ++chain_terms) {
    // A longer chain is of use only if it saves a chain.
    if (ceil_div(terms, ceil_div(terms, chain_terms)) == chain_terms)
      search.try_chains(chain_terms);
  }
  return search.best();
}

}  // namespace dse
