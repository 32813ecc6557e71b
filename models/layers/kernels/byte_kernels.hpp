#pragma once

#include "models/layers/kernels/kernel.hpp"

namespace dse {

// Where a layer's inputs and outputs have at most 8 bits, its tensors can be Bytes. That takes an
// eighth of the memory, and lets one pass do all that follows the sums. Each of these returns null
// for a layer that it cannot compute.

KernelPointer<Byte> make_byte_kernel(const KernelSource& source);

/// Runs a convolution's kernel in bytes on tensors of Raws.
KernelPointer<Raw> make_widened_convolution(const KernelSource& source);

// make_byte_kernel calls one of these.

KernelPointer<Byte> make_byte_convolution(const KernelSource& source);
KernelPointer<Byte> make_byte_max_pool(const KernelSource& source);

}  // namespace dse
