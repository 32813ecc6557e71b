#include "models/dataflow/clock.hpp"

#include "models/dataflow/link_pipeline.hpp"

namespace dse::dataflow {

CriticalPath critical_path(const Board& board, const Pipeline& pipeline) {
  CriticalPath critical;
  for (int index = 1; index < pipeline.size(); ++index) {
    const Node& node = pipeline.nodes[index];
    TimingPath path = slower(node.stage.cuts.slowest, handshake_path(board.family->delays));
    for (const Link& link : node.inputs) {
      if (link.is_direct) continue;
      path = slower(path,
                    slower(link.buffer.slowest, fifo_path(board, link.stream, link.fifo_tokens)));
    }
    if (path.ns > critical.path.ns) critical = {path, index};
  }
  return critical;
}

}  // namespace dse::dataflow
