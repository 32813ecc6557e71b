# The co-verification paper's LeNet, in float:
#   ./run verify lenet-float.yaml
version: 1
model: networks/lenet.onnx
data:
  images: data/mnist-sample-images-idx3-ubyte.gz
  labels: data/mnist-sample-labels-idx1-ubyte.gz
  scale: 1/255
board: pynq-z1
precision: {weights: float32, activations: float32}
