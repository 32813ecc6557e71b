#include "dse/study/shipped.hpp"

namespace dse {
namespace fs = std::filesystem;

fs::path shipped_configs() { return DSE_CONFIGS_DIR; }

fs::path find_study(const fs::path& name) {
  if (name.has_parent_path()) return name;
  const fs::path extended = name.string() + ".yaml";
  for (const fs::path& candidate :
       {name, extended, shipped_configs() / name, shipped_configs() / extended}) {
    if (fs::is_regular_file(candidate)) return candidate;
  }
  return name;
}

}  // namespace dse
