# A network that has no weights yet: dse sweep configs/networks/small-resnet.yaml
version: 1
input: [32, 32, 3]  # height, width, channels
layers:
  - conv: {filters: 16, kernel: 3, stride: 2, padding: same, activation: relu, name: stem}
  - conv: {filters: 16, kernel: 3, padding: same, batchnorm: true, activation: relu}
  - conv: {filters: 16, kernel: 3, padding: same, batchnorm: true}
  - add: stem
  - relu
  - depthwise: {kernel: 3, stride: 2, padding: same, activation: relu6}
  - conv: {filters: 32, kernel: 1, activation: relu6}
  - global_avgpool
  - dense: 10
  - softmax
