#pragma once

#include <filesystem>

namespace dse {

/// The configs/ folder of the tree that dse was built from.
std::filesystem::path shipped_configs();

/// `name` itself, unless it is a bare name that only the shipped configs have, with or without
/// ".yaml".
std::filesystem::path find_study(const std::filesystem::path& name);

}  // namespace dse
