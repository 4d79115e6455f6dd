# Every type, direction and feature. `uneven` tells the two axes and the four sides apart.
defaults: {dtype: [f32, f16, bf16], direction: [forward, backward_data, backward_weights]}
cases:
  - {name: plain, input: [1, 3, 4, 4], filter: [2, 3, 3, 3], count: 2}
  - name: uneven
    input: [2, 18, 7, 9]
    filter: [6, 6, 3, 2]
    groups: 3
    stride: [2, 4]
    dilation: [1, 3]
    pad: [0, 1, 2, 3]
    bias: true
    activation: relu
  - {name: wide, input: [1, 17, 2, 2], filter: [18, 17, 1, 1], dtype: [f16, bf16], output_dtype: f32}
  - {name: depthwise, input: [1, 4, 4, 5], filter: [4, 1, 2, 2], groups: 4, pad: same, dtype: f32}
  - {name: line, input: [1, 2, 9], filter: [3, 2, 4], pad: same_lower, bias: true, dtype: f32}
  - {input: [-1, 2, 3, 3], filter: [2, 2, 1, 1], dtype: f32, direction: forward, sweep: {batch: [1, 3]}}
