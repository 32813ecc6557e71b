#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dse/architectures/any_design.hpp"
#include "models/import/import_options.hpp"

namespace dse {

struct Exploration;
struct FittedFormats;
struct Origin;
struct Precision;
struct Study;
struct Variant;
class Notes;

/// Called with the fraction done, from any thread.
using ReportFraction = std::function<void(double)>;

/// The designs of one architecture that a study allows at one precision and one setting of the
/// clock and the ports.
class Space {
 public:
  virtual ~Space() = default;

  /// Returns the first design. Outside a sweep, it is the only one.
  virtual DesignPtr first() const = 0;
  virtual double size() const = 0;
  /// Searches the space. The resulting points belong to `variant`.
  virtual Exploration explore(const Variant& variant, const Limits& limits,
                              const ReportFraction& report) const = 0;
  /// The latency of about the fastest design that fits, has Verilog and meets the limits. Only the
  /// spaces of an architecture with a `last_resort` need to know it.
  virtual std::optional<double> quick_latency_us(const Variant& /*variant*/,
                                                 const Limits& /*limits*/) const {
    return std::nullopt;
  }
  /// Baseline designs that one would try by hand, to plot beside the front. They need not fit.
  virtual std::vector<DesignPtr> uniform_designs() const { return {}; }
};

using SpacePtr = std::shared_ptr<const Space>;

/// The inputs from which a Designer makes designs.
struct Brief {
  Study& study;
  const std::shared_ptr<const Network>& model;
  Notes& notes;
  bool sweeps = false;
  bool explores = false;     ///< keys that are left out take a range of values, not a default
  bool takes_float = false;  ///< the command only looks at the network, or runs it
};

/// A Space in formats that its architecture chose itself.
struct Offer {
  std::string precision;  ///< a short label
  SpacePtr space;
  bool is_users_own = false;  ///< one design, which a sweep shows beside its front
};

/// Makes one architecture's designs from one study's keys. Every method may throw InputError.
class Designer {
 public:
  virtual ~Designer() = default;

  /// Removes from a study's open keys those that this architecture's single design ignores.
  virtual void close_choices(std::vector<Origin>& /*open*/) const {}
  /// Says how the architecture needs the model to be read.
  virtual void guide_import(ImportOptions& /*options*/) const {}
  /// Returns the model, rewritten as the architecture needs it.
  virtual Network prepared(Network model, const Study& /*study*/) const { return model; }
  /// Checks the architecture's keys against the model. It is called before the methods below.
  virtual void meet(const Brief& /*brief*/) {}

  virtual std::vector<Offer> own_offers(const Brief& /*brief*/) const { return {}; }
  /// Whether it builds the formats of the study's `precision`. The rest is called only if so.
  virtual bool takes_study_formats(const Brief& /*brief*/) const { return true; }

  /// Whether its hardware is given, so that it may refuse some of a sweep's precisions and take
  /// others.
  virtual bool has_given_widths() const { return false; }

  /// How many settings of the clock and the ports each precision is tried with.
  virtual std::size_t setting_count() const { return 1; }
  /// Returns the architecture's arithmetic for some formats.
  virtual std::shared_ptr<const Arithmetic> settle(const Brief& brief,
                                                   const FittedFormats& fitted) const;
  /// Returns one Space for each setting. The study has `variant_count` over all its precisions.
  virtual std::vector<SpacePtr> spaces(const Brief& /*brief*/, const Precision& /*precision*/,
                                       std::size_t /*variant_count*/) const {
    return {};
  }
};

template <typename Own>
std::unique_ptr<Designer> make_designer(Study& study) {
  return std::make_unique<Own>(study);
}

}  // namespace dse
