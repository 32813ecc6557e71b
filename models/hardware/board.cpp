#include "models/hardware/board.hpp"

namespace dse {

std::string resource_name(const Board& board, Resource resource) {
  switch (resource) {
    case Resource::Lut: return board.is_intel() ? "ALUT" : "LUT";
    case Resource::Ff: return "FF";
    case Resource::Dsp: return "DSP";
    case Resource::Bram: return board.ram_block;
    case Resource::Uram: return "URAM";
  }
  return "";
}

}  // namespace dse
