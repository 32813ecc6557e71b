#pragma once

#include <string>

#include "dse/emit/instance.hpp"
#include "models/dataflow/cores/core.hpp"
#include "models/support/files.hpp"

namespace dse::dataflow {

/// The core of a Matrix stage, with the parameters that it needs but no ports yet.
struct CoreModule {
  Instance instance;
  Files files;          ///< its module, if that is written for this layer alone
  std::string weights;  ///< a constant for its port `weights_i`, if it needs one
};

CoreModule core_module(CoreKind kind, const Block& block, const CoreCuts& cuts,
                       const std::string& name);

}  // namespace dse::dataflow
