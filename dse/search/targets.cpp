#include "dse/search/targets.hpp"

#include "models/hls/hls_estimate.hpp"

namespace dse {

Figures estimate_for_target(const Design& design) {
  return design.hls4ml ? estimate_hls(design).figures : estimate(design);
}

std::string name_of_node(const Design& design, int node) {
  if (design.hls4ml) return design.network().layers[node].name;
  return node_name(design, build_pipeline(design).nodes[node]);
}

}  // namespace dse
