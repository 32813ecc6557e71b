# Sizes hardware for a network before it is trained: ./run sweep small-resnet-study.yaml
version: 1
model: networks/small-resnet.yaml  # a layer list: no weights, so no data and no accuracy
board: pynq-z1
precision: {weights: 4, activations: 8}
softmax: argmax
limits: {fps: 2000}                # the smallest design that reaches this is recommended
