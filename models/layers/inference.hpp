#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "models/layers/arithmetic.hpp"
#include "models/layers/window_code.hpp"
#include "models/network/images.hpp"

namespace dse {

struct InferenceOptions {
  std::vector<Datapath>
      datapaths;  ///< for each layer; empty for the fastest, which gives the same bits
  bool keep_layers = false;
  bool keeps_order = false;  ///< makes stream_inference run the images in order, on one thread
};

struct Inference {
  Batch outputs;
  std::vector<Batch> layers;         ///< every layer's output, if the options ask to keep them
  std::vector<Overflows> overflows;  ///< for each layer, over all images
};

/// Runs the bit-exact reference, with results in the model's units. Images run in parallel, and the
/// result does not depend on the thread count.
Inference infer(const Arithmetic& arithmetic, const Batch& images,
                const InferenceOptions& options = {});

/// Like infer, but reads the images in parts, so that they are never all in memory.
Inference infer_as_read(const Arithmetic& arithmetic, const Images& images,
                        const InferenceOptions& options);

/// Like infer_as_read, for many calls: it packs the weights once, which for a large network takes
/// far longer than one image. `arithmetic` must outlive it. Threads may share it.
class PreparedInference {
 public:
  explicit PreparedInference(const Arithmetic& arithmetic,
                             std::span<const Datapath> datapaths = {});
  ~PreparedInference();

  Inference infer(const Images& images, bool keep_layers = false) const;

  class Code;

 private:
  const Network& network_;
  std::unique_ptr<const Code> code_;
};

/// One layer's values for some consecutive images. It is valid only during the callback.
struct LayerPiece {
  int layer = 0;
  std::int64_t first_image = 0;
  std::int64_t count = 0;
  std::int64_t size = 0;  ///< values per image
  /// Fills `reals` with whole pixels in the model's units, starting at index `first`.
  std::function<void(std::int64_t first, std::span<double> reals)> read;

  Batch batch() const;
};

/// Called for each layer in turn, from any thread.
using ReceiveValues = std::function<void(const LayerPiece&)>;

/// Like infer_as_read, but passes each layer's values to `receive` and frees them after use.
std::vector<Overflows> stream_inference(const Arithmetic& arithmetic, const Images& images,
                                        const InferenceOptions& options,
                                        const ReceiveValues& receive);

/// Sees one layer's values for consecutive images, and may change them. Any thread may call it.
using ObserveLayer = std::function<void(int layer, std::int64_t first_image, std::span<float>)>;

/// The outputs of the network in float32.
Batch run_in_float(const std::shared_ptr<const Network>& network, const Batch& images,
                   const ObserveLayer& observe = {});

/// Like run_in_float, but discards the outputs.
void observe_in_float(const std::shared_ptr<const Network>& network, const Images& images,
                      const ObserveLayer& observe);

/// Measures the range of each layer's float32 output over all images, in the layer's own units.
std::vector<Range> measure_ranges(const std::shared_ptr<const Network>& network,
                                  const Images& images);

/// Returns what the host sends: the images after the input layer's scaling, activation and cast.
std::vector<Raw> cast_images(const Arithmetic& arithmetic, std::span<const double> images);
/// These convert a layer's outputs to the model's units, and back. A minifloat's Raw is its code.
std::vector<double> to_real(const Arithmetic& arithmetic, int layer, std::span<const Raw> values);
std::vector<Raw> to_raw(const Arithmetic& arithmetic, int layer, std::span<const double> values);

}  // namespace dse
