# Finds each layer's widths for the CIFAR-10 example: ./run sweep cifar10-precision.yaml
# The 500 shipped images can only resolve a large drop. With the whole test set, add
#   --set data.images=test_batch.bin --set limits.accuracy_drop=0.01
version: 1
model: networks/cifar10.onnx
data: {images: data/cifar10-sample.bin, scale: 1/255}
board: pynq-z1

precision:
  weights: [5, 6, 8]   # uniform widths to compare with; the search starts from the widest
  activations: 8

dataflow: {parallel: [1, 2], convolution: im2col}

limits:
  accuracy_drop: 0.06  # of top-1, against float: this turns the search on
  utilization: 0.9
