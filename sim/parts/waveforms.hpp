#pragma once

#include <filesystem>
#include <systemc>

#include "models/support/process.hpp"

namespace dse {

/// Records what is traced to `file()`, until `save`.
class Waveforms {
 public:
  explicit Waveforms(std::filesystem::path path);

  sc_core::sc_trace_file* file() const { return file_; }
  void save();

 private:
  std::filesystem::path path_;
  TemporaryFolder drafts_;
  sc_core::sc_trace_file* file_;
};

}  // namespace dse
