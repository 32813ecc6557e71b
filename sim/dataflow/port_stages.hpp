#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "models/dataflow/link.hpp"
#include "sim/dataflow/stage_module.hpp"
#include "sim/parts/axi_stream.hpp"

namespace dse::dataflow {

/// Cuts the input port's words into beats, one a cycle. It takes a word in the cycle of the first
/// beat that needs it, and drops the padding in a frame's last word.
class UnpackStage : public StageModule {
 public:
  UnpackStage(const sc_core::sc_module_name& name, StageSetup setup, AxiStream& port,
              const PortLayout& layout);

 private:
  void run_token(std::int64_t token) override;
  void take_word();

  AxiStream& port_;
  const PortLayout& layout_;
  std::int64_t spare_count_ = 0;
  std::deque<Raw> spare_values_;
  std::vector<Raw> token_values_;
};

/// Joins beats into the output port's words, one slice a cycle, and raises TLAST on a transfer's
/// last word.
class PackStage : public StageModule {
 public:
  PackStage(const sc_core::sc_module_name& name, StageSetup setup, const Link& link,
            StreamFifo& fifo, AxiStream& port, const Transfers& transfers, std::int64_t frames);

 private:
  void run_token(std::int64_t token) override;
  void send_word(bool ends_frame);

  const Link& link_;
  StreamFifo& fifo_;
  AxiStream& port_;
  const Transfers& transfers_;
  std::int64_t frames_;
  std::int64_t frames_sent_ = 0;
  std::int64_t word_values_ = 0;
  Bytes word_;
};

}  // namespace dse::dataflow
