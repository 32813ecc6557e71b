# The co-verification paper's CIFAR-10 network, in float:
#   ./run verify cifar10-quick-float.yaml
version: 1
model: networks/cifar10-quick.onnx
data:
  images: data/cifar10-sample.bin
  scale: 1/255
board: pynq-z1
precision: {weights: float32, activations: float32}
