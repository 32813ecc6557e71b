# The co-verification paper's CIFAR-10 network, with 8-bit parameters and 24-bit activations:
#   ./run verify cifar10-quick.yaml
version: 1
model: networks/cifar10-quick.onnx
data:
  images: data/cifar10-sample.bin
  scale: 1/255
board: pynq-z1
precision: {weights: 8, bias: 8, activations: 24}
dataflow: {reuse: 600}
