#include "dse/study/precision_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "dse/study/sensitivity.hpp"

namespace dse {
namespace {

/// However much work they are, so many rungs may be run on the whole data.
constexpr int fewest_looks = 4;
/// The more accurate precisions have at most these shares of the narrowest one's noise.
constexpr std::array companion_noise_shares{1 / 3.0, 1 / 10.0};

struct Rung {
  std::vector<std::size_t> levels;  ///< for each tensor
  double noise = 0;
};

/// The next rung narrows the tensor that adds the least noise for the hardware that it saves.
std::optional<Rung> rung_below(const Rung& above, const std::vector<Tensor>& tensors) {
  std::optional<Rung> best;
  double least_price = 0;
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    const std::vector<Level>& levels = tensors[index].levels;
    const Level& now = levels[above.levels[index]];
    for (std::size_t next = above.levels[index] + 1; next < levels.size(); ++next) {
      const double added = levels[next].noise - now.noise;
      const double price =
          added / (tensors[index].bit_cost * (now.format.width - levels[next].format.width));
      if (best && price >= least_price) continue;
      least_price = price;
      best = above;
      best->levels[index] = next;
      best->noise += added;
    }
  }
  return best;
}

std::vector<Rung> ladder_of(const std::vector<Tensor>& tensors) {
  std::vector<Rung> ladder{{std::vector<std::size_t>(tensors.size())}};
  for (const Tensor& tensor : tensors) ladder.front().noise += tensor.levels.front().noise;
  while (std::optional<Rung> next = rung_below(ladder.back(), tensors)) {
    ladder.push_back(std::move(*next));
  }
  return ladder;
}

std::string label_of(const Arithmetic& arithmetic) {
  const Network& network = *arithmetic.network;
  double weights = 0;
  double values = 0;
  double value_bits = 0;
  for (int layer = 0; layer < network.size(); ++layer) {
    const auto size = static_cast<double>(network.layers[layer].shape.size());
    weights += static_cast<double>(network.weight_count(layer));
    values += size;
    value_bits += size * arithmetic.output_format(layer).width;
  }
  return fmt::format("mixed w{:.2f} a{:.2f}",
                     static_cast<double>(weight_bits(arithmetic)) / std::max(weights, 1.0),
                     value_bits / values);
}

/// Runs rungs of a ladder on the whole data.
class Confirmation {
 public:
  Confirmation(const std::shared_ptr<const Network>& network, const PrecisionRequest& request,
               const std::vector<Tensor>& tensors, Evaluation& evaluation, double allowed_drop,
               const ReportProgress& report)
      : network_(network),
        request_(request),
        tensors_(tensors),
        ladder_(ladder_of(tensors)),
        evaluation_(evaluation),
        allowed_drop_(allowed_drop),
        report_(report) {}

  PrecisionSearch run(int most_looks) {
    // Rungs before `low` are taken to be confirmed, and those from `high` on to fail.
    std::size_t low = 0;
    std::size_t high = ladder_.size();
    while (low < high && std::ssize(scores_) < most_looks) {
      const std::size_t middle = (low + high) / 2;
      if (is_confirmed(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    const std::size_t narrowest = std::max<std::size_t>(low, 1) - 1;
    PrecisionSearch search{{found(narrowest)}, low < high};
    std::size_t rung = narrowest;
    for (const double share : companion_noise_shares) {
      while (rung > 0 && ladder_[rung].noise > share * ladder_[narrowest].noise) --rung;
      if (rung == 0 || std::ssize(scores_) >= most_looks) break;
      if (is_confirmed(rung)) search.found.push_back(found(rung));
      --rung;
    }
    return search;
  }

 private:
  std::shared_ptr<const Arithmetic> settle(std::size_t rung) {
    std::vector<LayerPrecision> layers = request_.layers;
    for (std::size_t index = 0; index < tensors_.size(); ++index) {
      const Tensor& tensor = tensors_[index];
      tensor.set(layers, Format(tensor.levels[ladder_[rung].levels[index]].format));
    }
    return settle_arithmetic(network_, choose_formats(*network_, layers, evaluation_.ranges()));
  }

  const Score& score(std::size_t rung) {
    if (!scores_.contains(rung)) {
      const std::size_t looks = std::bit_width(ladder_.size()) + companion_noise_shares.size();
      report_("confirming", static_cast<double>(scores_.size()) / static_cast<double>(looks));
      scores_[rung] = evaluation_.score(*settle(rung));
    }
    return scores_[rung];
  }

  bool is_confirmed(std::size_t rung) {
    const Score& measured = score(rung);
    return measured.held_out.value().drop_high <= allowed_drop_ &&
           is_within(measured.all.drop(), allowed_drop_);
  }

  FoundPrecision found(std::size_t rung) {
    std::shared_ptr<const Arithmetic> arithmetic = settle(rung);
    return {label_of(*arithmetic) + request_.tags, std::move(arithmetic), score(rung)};
  }

  const std::shared_ptr<const Network>& network_;
  const PrecisionRequest& request_;
  const std::vector<Tensor>& tensors_;
  std::vector<Rung> ladder_;
  Evaluation& evaluation_;
  double allowed_drop_;
  const ReportProgress& report_;
  std::map<std::size_t, Score> scores_;
};

}  // namespace

PrecisionSearch search_precision(const std::shared_ptr<const Network>& network,
                                 const PrecisionRequest& request, Evaluation& evaluation,
                                 double allowed_drop, const ReportProgress& report,
                                 double work_budget) {
  const Sensitivities measured =
      measure_sensitivities(*network, request, evaluation, work_budget, report);
  if (measured.tensors.empty()) return {};
  const double looks = work_budget / work_of_run(*network, evaluation.image_count());
  PrecisionSearch search =
      Confirmation(network, request, measured.tensors, evaluation, allowed_drop, report)
          .run(static_cast<int>(std::clamp<double>(looks, fewest_looks, 100)));
  search.was_cut_short |= measured.was_cut_short;
  return search;
}

}  // namespace dse
