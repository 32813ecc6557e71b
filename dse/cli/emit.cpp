#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/inputs.hpp"
#include "dse/cli/output.hpp"
#include "dse/emit/project.hpp"
#include "dse/report/warnings.hpp"
#include "models/support/error.hpp"

namespace dse {

int run_emit(const Arguments& arguments) {
  const LoadedDesign loaded = load_design(arguments.file, arguments.overrides);
  require_weights(loaded, "emit");
  print_notes(loaded.notes);
  const Design& design = loaded.design;
  const bool is_verilog = arguments.emit_target == "verilog";
  const Files files = located({arguments.file}, [&] {
    require_hardware(design);
    const Golden golden = golden_values(design, golden_images(arguments, loaded));
    return is_verilog ? verilog_project(design, golden) : vectors_project(design, golden);
  });
  if (is_verilog) print_notes(hardware_warnings(design));
  write_files(files, arguments.out);

  if (arguments.json) {
    nlohmann::ordered_json object{{"folder", arguments.out.string()},
                                  {"to", arguments.emit_target}};
    for (const auto& [path, text] : files) object["files"].push_back(path.string());
    print_json(object);
  } else {
    print_output(fmt::format("Wrote {} files; start with {}\n", files.size(),
                             (arguments.out / "README.md").string()));
  }
  return status_success;
}

}  // namespace dse
