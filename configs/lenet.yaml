# The co-verification paper's LeNet, with 8-bit parameters and 24-bit activations:
#   ./run verify lenet.yaml
version: 1
model: networks/lenet.onnx
data:
  images: data/mnist-sample-images-idx3-ubyte.gz
  labels: data/mnist-sample-labels-idx1-ubyte.gz
  scale: 1/255
board: pynq-z1
precision: {weights: 8, bias: 8, activations: 24}
dataflow: {reuse: 600}
