#pragma once

#include <cstdint>
#include <string>

#include "models/hls/hls_design.hpp"
#include "models/hls/hls_terms.hpp"

namespace dse {

/// The figures of an HLS report. They are the tool's estimates, before synthesis.
struct HlsReport {
  std::int64_t latency_cycles = 0;
  std::int64_t interval_cycles = 0;
  std::int64_t lut = 0;
  std::int64_t ff = 0;
  std::int64_t dsp = 0;
  std::int64_t bram18 = 0;
};

/// Those of configs/calibration/hls4ml.csv.
const HlsTerms& shipped_hls_coefficients();

/// The text of that file.
std::string hls_coefficients_csv(const HlsTerms& coefficients);

HlsReport predict_hls_report(const HlsDesign& design, const HlsTerms& coefficients);

}  // namespace dse
