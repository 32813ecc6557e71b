# The CIFAR-10 example as hls4ml would build it: ./run sweep cifar10-hls4ml.yaml
# docs/hls4ml.md describes this target.
version: 1
model: networks/cifar10.onnx
data: {images: data/cifar10-sample.bin, scale: 1/255}
board: zcu104
clock_mhz: 100
target: hls4ml

hls4ml:
  backend: vivado      # or vitis, or quartus
  strategy: [latency, resource]

precision: {weights: [6, 8], activations: 8}

dataflow:
  io: stream
  reuse: all           # each layer's legal factors
