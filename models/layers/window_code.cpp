#include "models/layers/window_code.hpp"

#include <algorithm>
#include <vector>

#include "models/layers/kernels/kernel.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

/// To a kernel, a gathered window is a small image with no padding, stride or dilation.
Geometry one_window(const Network& network, int layer, Datapath datapath) {
  const auto& [rows, columns] = network.layers[layer].window;
  const auto side = [datapath](const Axis& axis) {
    return datapath == Datapath::Winograd ? tile_inputs(axis) : axis.kernel;
  };
  return {.input = {side(rows), side(columns), network.input_shape(layer).channels},
          .window = {{.kernel = rows.kernel}, {.kernel = columns.kernel}},
          .output_channels = network.layers[layer].shape.channels};
}

class KernelWindowCode final : public WindowCode {
 public:
  KernelWindowCode(const Arithmetic& arithmetic, int layer, Datapath datapath)
      : geometry_(one_window(*arithmetic.network, layer, datapath)),
        kernel_(make_kernel<Raw>({arithmetic, layer, geometry_}, datapath)),
        ports_(arithmetic.network->layers[layer].inputs.size()) {}

  void compute(std::span<const Raw> windows, std::span<const int> cells,
               std::span<Raw> outputs) override {
    const int units = static_cast<int>(cells.size());
    ensure(std::ssize(windows) >= units * std::ssize(ports_) * geometry_.input.size() &&
               std::ssize(outputs) >= units * geometry_.output().size(),
           "the buffers are too small for their units");
    find_ports(windows, units);
    kernel_->run({.inputs = ports_, .images = units, .outputs = outputs.data(), .cells = cells},
                 scratch_);
  }

 private:
  /// Kernels take each port's windows side by side.
  void find_ports(std::span<const Raw> windows, int units) {
    if (ports_.size() == 1) {
      ports_[0] = windows.data();
      return;
    }
    const std::int64_t size = geometry_.input.size();
    by_port_.resize(windows.size());
    Raw* next = by_port_.data();
    for (std::size_t port = 0; port < ports_.size(); ++port) {
      ports_[port] = next;
      for (int unit = 0; unit < units; ++unit) {
        next = std::copy_n(&windows[(unit * ports_.size() + port) * size], size, next);
      }
    }
  }

  Geometry geometry_;
  std::unique_ptr<const LayerKernel<Raw>> kernel_;
  std::vector<const Raw*> ports_;
  std::vector<Raw> by_port_;
  Scratch scratch_;
};

}  // namespace

std::unique_ptr<WindowCode> make_window_code(const Arithmetic& arithmetic, int layer,
                                             Datapath datapath) {
  const LayerKind kind = arithmetic.network->layers[layer].kind;
  ensure(arithmetic.is_fixed() && kind != LayerKind::Input && kind != LayerKind::Rearrange,
         "this layer has no window code");
  return std::make_unique<KernelWindowCode>(arithmetic, layer, datapath);
}

}  // namespace dse
