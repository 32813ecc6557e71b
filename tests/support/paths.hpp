#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "models/support/process.hpp"

namespace dse::testing {

inline std::filesystem::path source_dir() { return DSE_SOURCE_DIR; }

/// The folder of public models, data and vectors; empty when it is not at hand.
inline std::filesystem::path reference_dir() {
  const char* folder = std::getenv("DSE_REFERENCE_DIR");
  return folder != nullptr ? folder : "";
}

/// Decorates a test so that it is reported as skipped without the reference folder.
inline doctest::skip needs_reference() { return doctest::skip(reference_dir().empty()); }

/// A folder that lasts as long as the test.
class ScratchDir : public TemporaryFolder {
 public:
  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path() / name, std::ios::binary) << bytes;
    return path() / name;
  }
};

}  // namespace dse::testing
