#include "dse/verify/serial_board.hpp"

#include <fmt/core.h>

#include <cmath>

#include "dse/architectures/architecture.hpp"
#include "dse/emit/shell/serial_system.hpp"
#include "dse/verify/systemc_verification.hpp"
#include "models/io/spelling.hpp"
#include "models/support/error.hpp"
#include "models/support/long_work.hpp"

namespace dse {
namespace {

// The kinds of packet, as in dse_serial_bridge.v. An output's kind is its number.
constexpr std::uint8_t input_kind = 0x00;
constexpr std::uint8_t taken_kind = 0x70;
constexpr std::uint8_t first_reset_kind = 0x80;

/// The wait for an answer starts at a second, and grows by one with each attempt.
constexpr int most_reset_attempts = 3;
constexpr int most_frame_attempts = 5;

Rtl rtl_behind_bridge(const AnyDesign& design) {
  if (!design.board->pins) {
    throw InputError(fmt::format(
        "dse builds no serial bridge for {}; give the design that `dse build` was given, with the "
        "same --set",
        design.board->name));
  }
  Rtl rtl = design.rtl();
  if (rtl.streams.empty()) {
    throw InputError(fmt::format("`architecture: {}` has no stream ports, and so no serial bridge",
                                 design.architecture().name));
  }
  return rtl;
}

Bytes as_bytes(std::string_view text) { return {text.begin(), text.end()}; }

}  // namespace

std::optional<std::filesystem::path> serial_port_of(std::string_view hardware) {
  constexpr std::string_view scheme = "serial:";
  if (!lowercase(hardware).starts_with(scheme)) return std::nullopt;
  if (hardware.size() == scheme.size())
    throw InputError("--hardware: name the port too, as in serial:/dev/ttyUSB0");
  return hardware.substr(scheme.size());
}

SerialBoard::SerialBoard(const AnyDesign& design, const std::filesystem::path& port)
    : design_(design),
      rtl_(rtl_behind_bridge(design)),
      link_(port, design.board->pins.value().baud),
      frame_time_(std::llround(latency_us(design, design.estimate().timing) / 1000)) {
  for (std::size_t output = 0; output + 1 < rtl_.streams.size(); ++output)
    output_bytes_ += frame_bytes(output);
  reset();
}

std::size_t SerialBoard::frame_bytes(std::size_t output) const {
  return rtl_.streams[output + 1].layout.frame_bytes();
}

std::optional<Packet> SerialBoard::next_packet(int attempt) {
  return link_.receive(std::chrono::seconds(attempt) + frame_time_, output_bytes_);
}

bool SerialBoard::tries_reset(int attempt) {
  // Each reset has a kind of its own, so that a late answer to an earlier one is passed over.
  const std::uint8_t kind = first_reset_kind | resets_++;
  link_.forget();
  link_.send(kind, "");
  // What is still on its way from before ends within a frame. Another device may talk for ever.
  constexpr int bits_per_byte = 10;
  const auto frame_on_wire = std::chrono::milliseconds(2000 * bits_per_byte * output_bytes_ /
                                                       design_.board->pins.value().baud);
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(attempt) + frame_on_wire;
  while (const std::optional<Packet> packet = next_packet(attempt)) {
    if (packet->is_intact && packet->kind == kind && packet->payload.size() == 4) {
      if (load_value(as_bytes(packet->payload), false) == design_id(rtl_)) return true;
      throw InputError({link_.path()},
                       "the board runs another design, or one that another version of dse built; "
                       "`dse build` this one, with the same --set, and load its bitstream");
    }
    if (std::chrono::steady_clock::now() > deadline) break;
  }
  return false;
}

void SerialBoard::reset() {
  for (int attempt = 1; attempt <= most_reset_attempts; ++attempt) {
    if (tries_reset(attempt)) return;
  }
  throw InputError({link_.path()},
                   "no board answers here; load the bitstream that `dse build` made. A board with "
                   "two ports has its serial link on the second");
}

std::optional<SerialBoard::FrameOutputs> SerialBoard::try_frame(std::string_view input,
                                                                int attempt) {
  FrameOutputs outputs(rtl_.streams.size() - 1);
  std::size_t missing_bytes = output_bytes_;
  for (bool is_taken = true; !is_taken || !input.empty() || missing_bytes > 0;) {
    if (is_taken && !input.empty()) {
      const std::string_view piece = input.substr(0, serial_buffer_bytes);
      link_.send(input_kind, piece);
      input.remove_prefix(piece.size());
      is_taken = false;
    }
    const std::optional<Packet> packet = next_packet(attempt);
    if (!packet || !packet->is_intact) return std::nullopt;
    if (packet->kind == taken_kind && !is_taken) {
      is_taken = true;
      continue;
    }
    // Any other kind that is no output's says that the board got a damaged packet.
    const std::size_t output = packet->kind;
    if (output >= outputs.size()) return std::nullopt;
    outputs[output] += packet->payload;
    if (outputs[output].size() > frame_bytes(output)) return std::nullopt;
    missing_bytes -= packet->payload.size();
  }
  return outputs;
}

SerialBoard::FrameOutputs SerialBoard::run_frame(std::string_view input) {
  for (int attempt = 1; attempt <= most_frame_attempts; ++attempt) {
    if (std::optional<FrameOutputs> outputs = try_frame(input, attempt)) return *outputs;
    ++repeated_frames_;
    reset();
  }
  throw InputError(
      {link_.path()},
      fmt::format("the board answers, but a frame did not come back whole in {} tries; "
                  "try another cable, or a lower `baud` in a board file",
                  most_frame_attempts));
}

std::map<int, std::vector<Raw>> SerialBoard::run(std::span<const Raw> images) {
  const PortLayout& input = rtl_.streams.front().layout;
  std::map<int, std::vector<Raw>> layers;
  LongWork work("images", std::ssize(images) / input.values);
  for (; !images.empty(); images = images.subspan(input.values), work.advance(1)) {
    const FrameOutputs outputs = run_frame(as_text(pack_frames(input, images.first(input.values))));
    // A tap of the last layer repeats the output, and is left out.
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      const StreamPort& port = rtl_.streams[output + 1];
      if (output > 0 && port.layer == rtl_.streams[1].layer) continue;
      std::ranges::copy(unpack_frames(port.layout, as_bytes(outputs[output])),
                        std::back_inserter(layers[port.layer]));
    }
  }
  return layers;
}

Verification SerialBoard::verify(const Golden& golden) {
  Verification result = blank_verification(design_, golden);
  std::vector<std::vector<Raw>> layers(golden.layers.size());
  for (auto& [layer, values] : run(golden.layers.front())) layers[layer] = std::move(values);
  record_layers(layers, golden, result);
  return result;
}

std::vector<std::string> SerialBoard::notes() const {
  if (repeated_frames_ == 0) return {};
  return {fmt::format(
      "the serial link lost or damaged bytes, so {} sent again",
      repeated_frames_ == 1 ? "a frame was" : fmt::format("{} frames were", repeated_frames_))};
}

}  // namespace dse
