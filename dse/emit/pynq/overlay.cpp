#include "dse/emit/pynq/overlay.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "dse/emit/guides.hpp"
#include "dse/emit/pynq/board_preset.hpp"
#include "dse/emit/vectors.hpp"
#include "models/device/transfers.hpp"
#include "models/io/dimensions.hpp"
#include "models/io/npy.hpp"
#include "models/layers/real_functions.hpp"
#include "models/support/embedded.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

using Settings = nlohmann::ordered_json;

constexpr int driver_version = 2;
/// A SmartConnect has 16 ports, of which the input, the output and any weights take three.
constexpr std::size_t most_taps = 13;

constexpr auto pynq_readme = R"(# A PYNQ overlay for {board}, from dse

Neither the script nor the driver has met Vivado or a board.

1. Install Vivado's board files `{board_files}`, which are for the part {part}. Vivado's Tools > Vivado Store
   has those of AMD's and Avnet's boards; the PYNQ-Z1's and Z2's come from the PYNQ project's board pages, and
   go into Vivado's `data/boards/board_files`.{tools}
2. `vivado -mode batch -source build.tcl` writes `dse.bit` and `dse.hwh`. Copy those, `driver.py`,
   `driver.json`, `images.npy`{weights} to a board with PYNQ 2.7 or later.
3. There, run the images as root, which PYNQ needs to load a bitstream:

   ```sh
   sudo bash -c '. /etc/profile.d/pynq_venv.sh; . /etc/profile.d/xrt_setup.sh
     python3 driver.py images.npy --output y.npy --dump board'
   ```

   PYNQ's Jupyter is root already, and there that is `driver.Accelerator().run(images)`. Images are
   preprocessed, and in the model file's layout.
4. Back here, `dse verify DESIGN --input images.npy --hardware board` checks every bit of the output and of
   the taps.

[ACCELERATOR.md](ACCELERATOR.md) describes the accelerator itself.
)";

std::string tap_dma(int layer) { return fmt::format("dma_tap{}", layer); }

Settings port_settings(const DesignBase& design, int index, const std::string& dma) {
  const Layer& layer = design.network().layers[index];
  const PortLayout layout = memory_layout(design, index);
  Settings settings{
      {"layer", layer.name},
      {"dma", dma},
      {"shape", layer.layout.dimensions},
      {"order", layer.layout.order.empty() ? identity_picks(layer.shape.size())
                                           : layer.layout.order.table()},
      {"frame_bytes", layout.frame_bytes()},
      {"step", port_step(*design.arithmetic, index)},
      {"channel_scales",
       index == 0 || layer.units.common_scale() ? std::vector<double>{} : layer.units.scale}};
  settings.update(describe_slots(layout));
  return settings;
}

std::string driver_settings(const DesignBase& design, const Transfers& transfers,
                            const Overlay& overlay) {
  Settings settings{{"version", driver_version},
                    {"frames_per_transfer", transfers.frames},
                    {"most_transfer_bytes", transfers.max_bytes()},
                    {"loads_weights", overlay.loads_weights},
                    {"host", host_steps(*design.arithmetic)},
                    {"input", port_settings(design, 0, "dma")},
                    {"output", port_settings(design, design.network().size() - 1, "dma")},
                    {"taps", Settings::array()}};
  for (const auto& [layer, port] : overlay.taps)
    settings["taps"].push_back(port_settings(design, layer, tap_dma(layer)));
  return settings.dump() + '\n';
}

std::string script_settings(const DesignBase& design, const Transfers& transfers,
                            const Overlay& overlay) {
  const int bits = design.dma.bus_bits;
  std::string dmas = fmt::format("  dma {} {} s_axis m_axis\n", bits, transfers.length_bits);
  if (overlay.loads_weights)
    dmas += fmt::format("  dma_weights 32 {} s_axis_weights {{}}\n", transfers.length_bits);
  for (const auto& [layer, port] : overlay.taps)
    dmas += fmt::format("  {} {} {} {{}} {}\n", tap_dma(layer), bits,
                        plan_transfers(design, Io::Stream, layer).length_bits, port);
  const BoardPreset preset = board_preset(*design.board);
  return fmt::format(
      "set part {}\nset board_names {{{}}}\nset is_zynq_7000 {:d}\nset clock_mhz {}\nset "
      "hls_backend {}\n"
      "# Each DMA: its name, the bits of its words and of its length register, and the ports that "
      "it feeds and reads.\n"
      "set dmas {{\n{}}}\n",
      preset.full_part, preset.names, design.board->family->pynq == Pynq::Zynq7000,
      design.clock_mhz, overlay.hls_backend.empty() ? "{}" : overlay.hls_backend, dmas);
}

std::string overlay_guide(const DesignBase& design, const Overlay& overlay) {
  const BoardPreset preset = board_preset(*design.board);
  const std::string tools =
      overlay.further_tools.empty()
          ? ""
          : fmt::format("\n   The build also needs {}, on PATH.", overlay.further_tools);
  return fmt::format(
      pynq_readme, fmt::arg("board", plain_name(design.board->name)),
      fmt::arg("board_files", preset.names.substr(0, preset.names.find(' '))),
      fmt::arg("part", preset.full_part), fmt::arg("tools", tools),
      fmt::arg("weights",
               overlay.loads_weights ? " and `vectors/weights.bin`, in its folder," : ""));
}

}  // namespace

Files overlay_files(const DesignBase& design, const Overlay& overlay, const Batch& images) {
  if (overlay.taps.size() > most_taps)
    throw InputError(fmt::format("an overlay takes at most {} taps, and this has {}", most_taps,
                                 overlay.taps.size()));
  const Transfers transfers = plan_transfers(design, Io::Stream);
  Files files{{"settings.tcl", script_settings(design, transfers, overlay)},
              {"README.md", overlay_guide(design, overlay)},
              {"driver.json", driver_settings(design, transfers, overlay)},
              {"images.npy", batch_npy(images, design.network().layers.front().layout)}};
  for (const auto& [name, text] : pynq_files()) files[name] = text;
  return files;
}

Project in_overlay(Project accelerator, const Files& overlay) {
  accelerator.files["ACCELERATOR.md"] = accelerator.files.at("README.md");
  for (const auto& [name, text] : overlay) accelerator.files[name] = text;
  return accelerator;
}

}  // namespace dse
