input: {height: 9, width: 8, channels: 4}
outputs: [last, left]
layers:
  - {type: conv2d, filters: 8, kernel: 3x3, stride: 1, dilation: 2, groups: 2, padding: same}
  - avgpool: {kernel: 3, stride: 2, padding: [1, 1], ceil: true, count_padding: true}
  - deconv: {filters: 8, kernel: 2, stride: 2, padding: 1, activation: {clip: 2}}
  - depthwise: {kernel: 1, multiplier: 2, name: left}
  - pad: [1, 0, 2, 0]
  - depth_to_space: 2
  - transpose: [1, 0, 2]
  - slice: [1, 3]
  - upsample: [2, 1]
  - reshape: [-1, 2]
  - conv: {filters: 16, kernel: 3, padding: causal}
  - global_maxpool
  - multiply: left
  - concat: left
  - lrn: 3
  - flatten
  - dense: {units: 2, name: last}
