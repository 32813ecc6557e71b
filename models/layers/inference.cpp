#include "models/layers/inference.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "models/layers/kernels/banded_code.hpp"
#include "models/layers/kernels/network_code.hpp"
#include "models/number/minifloat.hpp"
#include "models/support/error.hpp"
#include "models/support/long_work.hpp"

namespace dse {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Assigns each layer the first output buffer whose contents no remaining layer reads.
std::vector<int> assign_buffers(const Network& network) {
  const std::vector<int> last_reader = network.last_readers();
  std::vector<int> buffers;
  std::vector<int> busy_until(network.size(), -1);
  for (int layer = 0; layer < network.size(); ++layer) {
    const auto free = std::ranges::find_if(busy_until, [&](int last) { return last < layer; });
    *free = last_reader[layer];
    buffers.push_back(static_cast<int>(free - busy_until.begin()));
  }
  return buffers;
}

Batch empty_batch(std::int64_t count, const Layer& layer) {
  const std::int64_t size = layer.shape.size();
  return {.count = count, .size = size, .values = std::vector<double>(count * size)};
}

/// The callbacks that see each layer's values. Either may be empty.
struct Onlookers {
  const ObserveLayer& observe;
  const ReceiveValues& receive;
  bool keeps_order = false;
};

void for_each_in_order(std::int64_t images, const std::function<void(std::int64_t, int)>& visit) {
  LongWork work("images", images);
  for (std::int64_t image = 0; image < images; ++image) {
    visit(image, 1);
    work.advance(1);
  }
}

}  // namespace

class PreparedInference::Code {
 public:
  virtual ~Code() = default;
  virtual std::vector<Overflows> run(const Images& images, const Onlookers& onlookers) const = 0;
};

namespace {

/// For a network whose tensors hold `Value`: each thread takes some images through all layers.
template <typename Value>
class InGroups final : public PreparedInference::Code {
 public:
  InGroups(const Arithmetic& arithmetic, std::span<const Datapath> datapaths)
      : arithmetic_(arithmetic),
        network_(*arithmetic.network),
        tensor_of_(assign_buffers(network_)),
        code_(arithmetic, datapaths),
        workers_(std::ranges::max(tensor_of_) + 1) {}

  std::vector<Overflows> run(const Images& images, const Onlookers& onlookers) const override {
    std::vector<Overflows> overflows(network_.size());
    std::mutex counting;
    const auto visit = [&](std::int64_t first, int count) {
      const std::vector<Overflows> some = run_group(images, first, count, onlookers);
      const std::scoped_lock lock(counting);
      for (int layer = 0; layer < network_.size(); ++layer) overflows[layer] += some[layer];
    };
    onlookers.keeps_order ? for_each_in_order(images.count, visit)
                          : for_each_group(images.count, code_.images_per_group(), visit);
    return overflows;
  }

 private:
  struct Worker {
    explicit Worker(int tensor_count) : tensors(tensor_count) {}

    std::vector<double> images;
    std::vector<HeldValues<Value>> tensors;
    std::vector<HeldValues<Value>*> inputs;
    Scratch scratch;
  };

  std::vector<Overflows> run_group(const Images& images, std::int64_t first, int count,
                                   const Onlookers& onlookers) const {
    Worker& worker = workers_.local();
    worker.images.resize(count * images.size);
    for (int image = 0; image < count; ++image)
      images.read(first + image,
                  std::span(worker.images).subspan(image * images.size, images.size));
    std::vector<Overflows> overflows(network_.size());
    for (int index = 0; index < network_.size(); ++index) {
      const Layer& layer = network_.layers[index];
      HeldValues<Value>& output = worker.tensors[tensor_of_[index]];
      worker.inputs.clear();
      for (const int input : layer.inputs)
        worker.inputs.push_back(&worker.tensors[tensor_of_[input]]);
      overflows[index] = index == 0
                             ? code_.take_in(worker.images, output, worker.scratch)
                             : code_.run(index, worker.inputs, count, output, worker.scratch);
      if constexpr (std::is_same_v<Value, float>) {
        if (onlookers.observe) onlookers.observe(index, first, output.values());
      }
      const auto read = [&](std::int64_t at, std::span<double> reals) {
        store_reals<Value>(arithmetic_, index, output.values().subspan(at, reals.size()),
                           reals.data());
      };
      if (onlookers.receive)
        onlookers.receive({index, first, count, layer.shape.size(), std::cref(read)});
    }
    return overflows;
  }

  const Arithmetic& arithmetic_;
  const Network& network_;
  std::vector<int> tensor_of_;
  NetworkCode<Value> code_;
  mutable tbb::enumerable_thread_specific<Worker> workers_;
};

/// For large images: one at a time, with each layer's rows split among the threads.
template <typename Value>
class InBands final : public PreparedInference::Code {
 public:
  InBands(const Arithmetic& arithmetic, std::span<const Datapath> datapaths)
      : arithmetic_(arithmetic), code_(arithmetic, datapaths) {}

  std::vector<Overflows> run(const Images& images, const Onlookers& onlookers) const override {
    const Network& network = *arithmetic_.network;
    std::vector<Overflows> overflows(network.size());
    for_each_in_order(images.count, [&](std::int64_t image, int /*count*/) {
      std::vector<double> input(images.size);
      images.read(image, input);
      HeldLayers<Value> held(arithmetic_);
      for (int index = 0; index < network.size(); ++index) {
        overflows[index] += code_.run(index, input, held.reader(), held.writer(index));
        input = std::vector<double>();
        held.release_inputs_of(index);
        if constexpr (std::is_same_v<Value, float>) {
          if (onlookers.observe) onlookers.observe(index, image, held.values(index));
        }
        const auto read = [&](std::int64_t at, std::span<double> reals) {
          held.read_reals(index, at, reals);
        };
        if (onlookers.receive)
          onlookers.receive({index, image, 1, network.layers[index].shape.size(), read});
      }
    });
    return overflows;
  }

 private:
  const Arithmetic& arithmetic_;
  BandedCode<Value> code_;
};

std::unique_ptr<const PreparedInference::Code> prepare(const Arithmetic& arithmetic,
                                                       std::span<const Datapath> datapaths) {
  const Network& network = *arithmetic.network;
  check_runnable(network, network.layers.front().shape.size());
  return with_value_type(
      arithmetic, [&]<typename Value>(Value) -> std::unique_ptr<const PreparedInference::Code> {
        if (has_large_layers(network))
          return std::make_unique<InBands<Value>>(arithmetic, datapaths);
        return std::make_unique<InGroups<Value>>(arithmetic, datapaths);
      });
}

std::vector<Overflows> run_pass(const Arithmetic& arithmetic, const Images& images,
                                std::span<const Datapath> datapaths, const Onlookers& onlookers) {
  check_runnable(*arithmetic.network, images.size);
  return prepare(arithmetic, datapaths)->run(images, onlookers);
}

void keep_in(Batch& batch, const LayerPiece& values) {
  values.read(0, std::span(batch.values)
                     .subspan(values.first_image * values.size, values.count * values.size));
}

}  // namespace

Batch LayerPiece::batch() const {
  Batch all{count, size, std::vector<double>(count * size)};
  read(0, all.values);
  return all;
}

Inference infer(const Arithmetic& arithmetic, const Batch& images,
                const InferenceOptions& options) {
  return infer_as_read(arithmetic, view_of(images), options);
}

Inference infer_as_read(const Arithmetic& arithmetic, const Images& images,
                        const InferenceOptions& options) {
  return PreparedInference(arithmetic, options.datapaths).infer(images, options.keep_layers);
}

PreparedInference::PreparedInference(const Arithmetic& arithmetic,
                                     std::span<const Datapath> datapaths)
    : network_(*arithmetic.network), code_(prepare(arithmetic, datapaths)) {}

PreparedInference::~PreparedInference() = default;

Inference PreparedInference::infer(const Images& images, bool keep_layers) const {
  check_runnable(network_, images.size);
  Inference result{.outputs = empty_batch(images.count, network_.layers.back())};
  for (int layer = 0; keep_layers && layer < network_.size(); ++layer)
    result.layers.push_back(empty_batch(images.count, network_.layers[layer]));
  const ReceiveValues keep = [&](const LayerPiece& values) {
    if (keep_layers) keep_in(result.layers[values.layer], values);
    if (values.layer == network_.size() - 1) keep_in(result.outputs, values);
  };
  result.overflows = code_->run(images, {{}, keep});
  return result;
}

std::vector<Overflows> stream_inference(const Arithmetic& arithmetic, const Images& images,
                                        const InferenceOptions& options,
                                        const ReceiveValues& receive) {
  return run_pass(arithmetic, images, options.datapaths, {{}, receive, options.keeps_order});
}

Batch run_in_float(const std::shared_ptr<const Network>& network, const Batch& images,
                   const ObserveLayer& observe) {
  Batch outputs = empty_batch(images.count, network->layers.back());
  const ReceiveValues keep = [&](const LayerPiece& values) {
    if (values.layer == network->size() - 1) keep_in(outputs, values);
  };
  run_pass(*settle_arithmetic(network, float_formats(*network)), view_of(images), {},
           {observe, keep});
  return outputs;
}

void observe_in_float(const std::shared_ptr<const Network>& network, const Images& images,
                      const ObserveLayer& observe) {
  run_pass(*settle_arithmetic(network, float_formats(*network)), images, {}, {observe, {}});
}

std::vector<Range> measure_ranges(const std::shared_ptr<const Network>& network,
                                  const Images& images) {
  tbb::enumerable_thread_specific<std::vector<Range>> seen(network->layers.size(),
                                                           Range{kInfinity, -kInfinity});
  observe_in_float(network, images,
                   [&](int layer, std::int64_t /*first_image*/, std::span<float> values) {
                     row_kernels().widen_range(values, seen.local()[layer]);
                   });
  std::vector<Range> ranges(network->size());
  for (int layer = 0; layer < network->size() && !seen.empty(); ++layer) {
    Range all{kInfinity, -kInfinity};
    for (const std::vector<Range>& some : seen)
      all = {std::min(all.low, some[layer].low), std::max(all.high, some[layer].high)};
    // Adding zero turns -0 into +0, whose sign would otherwise depend on the order of the images.
    ranges[layer] = {all.low + 0.0, all.high + 0.0};
  }
  return ranges;
}

std::vector<Raw> cast_images(const Arithmetic& arithmetic, std::span<const double> images) {
  if (!arithmetic.is_fixed()) {
    std::vector<double> cast(images.size());
    cast_input(arithmetic, images, cast.data());
    return to_raw(arithmetic, 0, cast);
  }
  std::vector<Raw> raws(images.size());
  cast_input(arithmetic, images, raws.data());
  return raws;
}

std::vector<double> to_real(const Arithmetic& arithmetic, int layer, std::span<const Raw> values) {
  std::vector<double> reals(values.size());
  const LayerFormats& formats = arithmetic.layers[layer].formats;
  if (const auto* small = std::get_if<MinifloatFormat>(&formats.output)) {
    std::ranges::transform(values, reals.begin(), [&](Raw code) {
      return minifloat_value(static_cast<std::uint32_t>(code), *small);
    });
  } else {
    store_reals(arithmetic, layer, values, reals.data());
  }
  return reals;
}

std::vector<Raw> to_raw(const Arithmetic& arithmetic, int layer, std::span<const double> values) {
  std::vector<Raw> raws(values.size());
  const LayerFormats& formats = arithmetic.layers[layer].formats;
  if (const auto* small = std::get_if<MinifloatFormat>(&formats.output)) {
    std::ranges::transform(values, raws.begin(),
                           [&](double value) { return minifloat_code(value, *small); });
  } else {
    std::vector<double> own(values.begin(), values.end());
    const Units& units = arithmetic.network->layers[layer].units;
    for (std::size_t at = 0; at < own.size(); ++at) own[at] = units.from_model(own[at], at);
    store_raws(formats, own, raws.data());
  }
  return raws;
}

}  // namespace dse
