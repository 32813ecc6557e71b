#include "dse/architectures/dataflow/search/outlook.hpp"

namespace dse::dataflow {

Outlook::Outlook(const Subgraph& graph, const Quest& quest) {
  const auto add_view = [&](const ResourceWeights& prices) {
    views_.push_back(
        {prices, graph.value(quest.objective.priced(prices)), weighted_sum(prices, quest.budget)});
  };
  add_view({});
  for (const Resource resource : all_resources) {
    if (quest.prices[index_of(resource)] == 0) continue;
    // Other prices give tighter bounds on partial designs that use much or little of a resource.
    for (const double factor : {0.0, 0.7, 1.4, 8.0}) {
      ResourceWeights prices = quest.prices;
      prices[index_of(resource)] *= factor;
      add_view(prices);
    }
  }
  if (views_.size() == 1) return;
  // Resources that stand in for each other can also run out together.
  for (const double factor : {8.0, 1.0}) {
    ResourceWeights prices = quest.prices;
    for (double& price : prices) price *= factor;
    add_view(prices);
  }
}

}  // namespace dse::dataflow
