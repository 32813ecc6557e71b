#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/device/design_base.hpp"
#include "models/device/figures.hpp"

namespace dse {

struct Architecture;
struct EmitRequest;
struct Golden;
struct Limits;
struct Measurement;
struct Project;
struct Report;
struct Roofline;
struct Rtl;
struct SimulationRequest;
struct Verification;
class VerilatedBench;

using Json = nlohmann::ordered_json;

/// What `estimate`, `simulate` and `emit` work on. Every method may throw InputError.
class Buildable {
 public:
  virtual ~Buildable() = default;

  /// Reports the estimate, from formulas.
  virtual Report report() const = 0;
  virtual Report simulate(const SimulationRequest& request) const = 0;
  virtual Project emit(const EmitRequest& request) const = 0;
  /// Lists what the user should know before `target` goes to synthesis.
  virtual std::vector<std::string> warnings_for(std::string_view /*target*/) const { return {}; }
};

/// How a design appears in a sweep's table and on its page. Each text may be empty.
struct Listing {
  std::string label;             ///< "16x8 ws"
  std::string title;             ///< the label with the architecture's name, where needed
  std::string precision_suffix;  ///< whatever else, besides the formats, decides its bits
  std::string description;
  std::string emit_target;  ///< the value of `emit --to` that builds it
};

class AnyDesign;
using DesignPtr = std::shared_ptr<const AnyDesign>;

/// An immutable design for inference, of any architecture. Methods with a default body are features
/// that an architecture may lack.
class AnyDesign : public DesignBase, public Buildable {
 public:
  const Architecture& architecture() const { return architecture_; }

  virtual Figures estimate() const = 0;
  /// The name of one of the Figures' nodes.
  virtual std::string node_name(int node) const = 0;
  /// What limits Figures::fmax_mhz, as "the adder tree of conv2".
  virtual std::string critical_path() const { return "the family's DSPs"; }
  /// The lines of its design file in `folder` that follow the model, the board and the softmax.
  virtual std::string file_lines(const Limits& limits,
                                 const std::filesystem::path& folder) const = 0;
  /// Files that those lines name, and on which its figures depend.
  virtual std::vector<std::filesystem::path> named_files() const { return {}; }

  /// Returns the same hardware choices with another arithmetic of the same network, to run it.
  virtual DesignPtr with_arithmetic(std::shared_ptr<const Arithmetic> other) const = 0;
  /// Returns the same hardware choices, pipelined for another clock.
  virtual DesignPtr with_clock(double mhz) const = 0;

  // For a sweep's results.

  virtual Listing listing() const = 0;
  /// The columns that this architecture adds to pareto.csv.
  virtual Json row_fields(bool has_verilog) const;
  /// What report.html shows of the design's estimate; see dse/report/design_details.hpp.
  virtual Json details() const = 0;
  /// Measures the design's cycles in SystemC, without values.
  virtual Measurement measure() const = 0;
  /// Whether the user's own reports scale its estimated cycles. A sweep then keeps the estimates,
  /// since simulated cycles are not scaled, and the two could not share a front.
  virtual bool has_calibrated_cycles() const { return false; }
  /// Lines that say which assumptions the figures rest on.
  virtual std::string caveats() const = 0;
  /// Why synthesis may fail or take many hours.
  virtual std::vector<std::string> cliffs() const { return {}; }
  virtual std::optional<Roofline> roofline() const;
  /// Designs of one Space with equal keys give the same bits.
  virtual std::vector<std::int64_t> bits_key() const { return {}; }

  // For a design with buffers that a simulation sizes.

  /// Returns the design with the buffer sizes of Measurement::sizes, or with sizes from formulas if
  /// those are null. Returns null if the design has no such buffers.
  virtual DesignPtr with_sizes(const Json& /*sizes*/) const { return nullptr; }
  virtual bool might_deadlock() const { return false; }

  // For a design that a host feeds through a DMA, with one call for each transfer.

  /// The frame rate that the host sees.
  virtual std::optional<double> host_fps(const Timing& /*timing*/) const { return std::nullopt; }
  /// Returns the design with half the frames per transfer; null if the sweep may not change that.
  virtual DesignPtr with_shorter_transfers() const { return nullptr; }

  // For `verify` and `synth`.

  virtual Verification verify_systemc(const Golden& golden) const = 0;
  /// Throws InputError, with the reason, if the design has no Verilog.
  virtual Rtl rtl() const;
  /// Runs the golden frames at full speed and then under random stalls, and compares each layer.
  /// `bench` is built from what `emit --to verilog` writes.
  virtual Verification verify_rtl(const Golden& golden, const VerilatedBench& bench) const;
  /// A further name under which a tool may dump a layer's values; empty if there is none.
  virtual std::string dump_name(int /*layer*/) const { return ""; }

 protected:
  AnyDesign(const Architecture& architecture, const DesignBase& base)
      : DesignBase(base), architecture_(architecture) {}

 private:
  const Architecture& architecture_;
};

/// Returns the design at the highest whole number of megahertz that it is predicted to meet.
DesignPtr at_highest_clock(const AnyDesign& design);

/// The base of an architecture's AnyDesign. `Own` is the Design that its models work on, and has an
/// `any_design(Own)` in its namespace.
template <typename Own>
class DesignOf : public AnyDesign {
 public:
  DesignOf(const Architecture& architecture, Own own)
      : AnyDesign(architecture, own), own_(std::move(own)) {}

  const Own& own() const { return own_; }

  DesignPtr with_arithmetic(std::shared_ptr<const Arithmetic> other) const final {
    Own changed = own_;
    changed.arithmetic = std::move(other);
    return any_design(std::move(changed));
  }

  DesignPtr with_clock(double mhz) const override { return any_design(clocked_at(mhz)); }

 protected:
  Own clocked_at(double mhz) const {
    Own changed = own_;
    changed.clock_mhz = mhz;
    changed.seeks_clock = false;
    return changed;
  }

 private:
  Own own_;
};

/// Null if the design is of another architecture.
template <typename Own>
const Own* own_design(const AnyDesign& design) {
  const auto* found = dynamic_cast<const DesignOf<Own>*>(&design);
  return found != nullptr ? &found->own() : nullptr;
}

}  // namespace dse
