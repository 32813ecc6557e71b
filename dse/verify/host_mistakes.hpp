#pragma once

#include "dse/verify/causes.hpp"
#include "models/data/data_set.hpp"
#include "models/device/design_base.hpp"

namespace dse {

/// The same arithmetic, for images that have been through the input layer already.
Arithmetic without_host_steps(Arithmetic arithmetic);

/// What the host works from.
struct HostSetting {
  const Batch& images;
  const DataSource& preprocessing;
};

/// Runs the first images again with each common host mistake, and returns one that gives exactly
/// the values `found` at `layer`.
std::optional<Cause> replay_host_mistakes(const DesignBase& design, const Arithmetic& arithmetic,
                                          const HostSetting& host, int layer,
                                          std::span<const double> found, const Judge& judge);

}  // namespace dse
