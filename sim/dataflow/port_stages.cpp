#include "sim/dataflow/port_stages.hpp"

#include <algorithm>

namespace dse::dataflow {

UnpackStage::UnpackStage(const sc_core::sc_module_name& name, StageSetup setup, AxiStream& port,
                         const PortLayout& layout)
    : StageModule(name, std::move(setup)), port_(port), layout_(layout) {}

void UnpackStage::run_token(std::int64_t token) {
  const Stream& output = stage().output;
  if (token == 0) {
    spare_count_ = 0;
    spare_values_.clear();
  }
  wait_for_room();
  for (int beat = 0; beat < output.beats_per_token(); ++beat) {
    if (spare_count_ < output.beat.size()) take_word();
    spare_count_ -= output.beat.size();
    const Cycles visible = kernel().now() + 1;
    if (beat == 0) {
      for (StreamFifo* fifo : outputs()) fifo->push({.first_beat = visible});
    }
    if (beat + 1 == output.beats_per_token()) {
      const auto end = spare_values_.begin() + (has_values() ? output.token_values() : 0);
      token_values_.assign(spare_values_.begin(), end);
      spare_values_.erase(spare_values_.begin(), end);
      keep(token_values_);
      for (StreamFifo* fifo : outputs()) fifo->complete(visible, token_values_);
    }
    work(1);
  }
}

void UnpackStage::take_word() {
  enter(StageState::Starved);
  const AxiStream::Word word = port_.receive();
  spare_count_ += layout_.values_per_word;
  for (std::int64_t index = 0; has_values() && index < layout_.values_per_word; ++index) {
    spare_values_.push_back(load_slot(layout_, index, word.data));
  }
}

PackStage::PackStage(const sc_core::sc_module_name& name, StageSetup setup, const Link& link,
                     StreamFifo& fifo, AxiStream& port, const Transfers& transfers,
                     std::int64_t frames)
    : StageModule(name, std::move(setup)),
      link_(link),
      fifo_(fifo),
      port_(port),
      transfers_(transfers),
      frames_(frames),
      word_(transfers.output.word_bytes()) {}

void PackStage::run_token(std::int64_t token) {
  const PortLayout& layout = transfers_.output;
  const int slices_per_beat = link_.buffer.slices_per_beat;
  const std::int64_t slice_values = link_.stream.beat.size() / slices_per_beat;
  const std::int64_t slices = link_.buffer.load_cycles();

  enter(StageState::Starved, &fifo_);
  const Token& head = fifo_.wait_for_completion();
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    enter(StageState::Starved, &fifo_);
    kernel().wait_until(head.first_beat + slice / slices_per_beat * link_.stream.beat_cycles);
    for (std::int64_t index = 0; has_values() && index < slice_values; ++index) {
      store_slot(layout, head.values[slice * slice_values + index], word_values_ + index, word_);
    }
    word_values_ += slice_values;
    work(1);

    const bool ends_token = slice + 1 == slices;
    const bool ends_frame = ends_token && token + 1 == link_.stream.tokens();
    if (ends_token) fifo_.pop();
    if (ends_frame || word_values_ == layout.values_per_word) send_word(ends_frame);
  }
}

void PackStage::send_word(bool ends_frame) {
  frames_sent_ += ends_frame ? 1 : 0;
  const bool ends_transfer = frames_sent_ % transfers_.frames == 0 || frames_sent_ == frames_;
  enter(StageState::Blocked);
  port_.send({word_, ends_frame && ends_transfer});
  std::ranges::fill(word_, 0);
  word_values_ = 0;
}

}  // namespace dse::dataflow
