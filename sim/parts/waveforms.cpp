#include "sim/parts/waveforms.hpp"

#include "models/support/files.hpp"

namespace dse {

Waveforms::Waveforms(std::filesystem::path path)
    : path_(std::move(path)),
      file_(sc_core::sc_create_vcd_trace_file((drafts_.path() / "waves").c_str())) {
  file_->set_time_unit(1, sc_core::SC_PS);
}

void Waveforms::save() {
  sc_core::sc_close_vcd_trace_file(file_);
  const std::string text = read_file(drafts_.path() / "waves.vcd");
  // The date that comes before the version would make every run's file differ.
  write_file(path_, std::string_view(text).substr(text.find("$version")));
}

}  // namespace dse
