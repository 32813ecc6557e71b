#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/device/design_base.hpp"

namespace dse {

/// A file that holds `module`. It forbids implicit nets, and allows them again for the files after
/// it.
std::string verilog_file(std::string_view module);

/// Writes one instance of a Verilog module, with named parameters and ports.
class Instance {
 public:
  Instance(std::string module, std::string name)
      : module_(std::move(module)), name_(std::move(name)) {}

  Instance& number(std::string_view parameter, std::int64_t value);
  /// Left out where it is the module's own default, to keep dse_top short.
  Instance& number_unless(std::int64_t usual, std::string_view parameter, std::int64_t value) {
    return value == usual ? *this : number(parameter, value);
  }
  /// A mask of cuts.
  Instance& cuts(std::string_view parameter, std::uint64_t mask);
  Instance& memory(std::string_view parameter, MemoryKind kind);
  /// A constant of `width` bits.
  Instance& constant(std::string_view parameter, Wide value, int width);
  Instance& flag(std::string_view parameter, bool value);
  /// `value` is one of our own words or file names, which need no escapes.
  Instance& word(std::string_view parameter, std::string_view value);
  Instance& expression(std::string_view parameter, std::string_view value);
  Instance& port(std::string_view port, std::string_view signal);
  /// Connects clk_i and rst_i.
  Instance& clocked() { return port("clk_i", "aclk").port("rst_i", "reset"); }

  const std::string& name() const { return name_; }
  std::string text() const;

 private:
  std::string module_;
  std::string name_;
  std::vector<std::string> parameters_;
  std::vector<std::string> ports_;
};

}  // namespace dse
