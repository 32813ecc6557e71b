#include "sim/dataflow/turns_stage.hpp"

#include "models/dataflow/streamed_outputs.hpp"

namespace dse::dataflow {
namespace {

Arithmetic join_of_pixels(const Design& design, std::span<const Shape> shapes) {
  const Layer& whole = design.network().layers.back();
  Network network;
  Arithmetic arithmetic;
  Layer join{.operation = whole.operation, .shape = {.channels = 0}};
  for (int port = 0; const Shape& shape : shapes) {
    network.layers.push_back({.shape = {.channels = shape.channels}});
    arithmetic.layers.push_back({.formats = design.arithmetic->layers[whole.inputs[port]].formats});
    join.inputs.push_back(port++);
    join.shape.channels += shape.channels;
  }
  network.layers.push_back(std::move(join));
  arithmetic.layers.push_back(design.arithmetic->layers.back());
  arithmetic.network = std::make_shared<Network>(std::move(network));
  return arithmetic;
}

}  // namespace

TurnsStage::TurnsStage(const sc_core::sc_module_name& name, StageSetup setup, const Design& design,
                       std::vector<WindowGenerator*> inputs)
    : StageModule(name, std::move(setup)), inputs_(std::move(inputs)) {
  for (int port = 0; port < std::ssize(inputs_); ++port)
    shapes_.push_back(streamed_shape(design, port));
  if (!has_values()) return;
  pixel_join_ = join_of_pixels(design, shapes_);
  code_ = make_window_code(pixel_join_, static_cast<int>(inputs_.size()), Datapath::Im2col);
  pixels_.resize(pixel_join_.network->layers.back().shape.channels);
  results_.resize(pixels_.size());
}

void TurnsStage::run_token(std::int64_t /*token*/) {
  const Shape& shape = shapes_[port_];
  const std::int64_t channel = values_sent_ % shape.channels;
  const int lanes = stage().scan.channels;
  wait_for_input(*inputs_[port_]);
  wait_for_room();

  std::vector<Raw> beat;
  if (has_values()) {
    if (channel == 0) compute_pixel();
    std::copy_n(&results_[first_channel_ + channel], lanes, std::back_inserter(beat));
  }
  send(std::move(beat), 1);
  work(1);

  values_sent_ += lanes;
  if (values_sent_ % shape.channels == 0) inputs_[port_]->release();
  if (values_sent_ < shape.size()) return;
  values_sent_ = 0;
  port_ = (port_ + 1) % inputs_.size();
  first_channel_ = port_ == 0 ? 0 : first_channel_ + shape.channels;
}

void TurnsStage::compute_pixel() {
  const int cells = inputs_[port_]->read_window(0, 0, std::span(pixels_).subspan(first_channel_));
  code_->compute(pixels_, {&cells, 1}, results_);
}

}  // namespace dse::dataflow
