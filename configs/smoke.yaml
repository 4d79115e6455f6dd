# One small case of each common kind, in every type. It runs in seconds.
# Source: written for convrig.
name: smoke
defaults: {batch: 2, dtype: [f32, f16, bf16], bias: true}
cases:
  - {name: plain, input: [-1, 32, 14, 14], filter: [32, 32, 3, 3], pad: 1}
  - {name: pointwise, input: [-1, 64, 14, 14], filter: [48, 64, 1, 1], bias: false}
  - {name: stem, input: [-1, 3, 32, 32], filter: [24, 3, 7, 7], stride: 2, pad: 3}
  - {name: depthwise, input: [-1, 24, 15, 15], filter: [24, 1, 3, 3], groups: 24, pad: same}
  - name: uneven
    input: [-1, 20, 17, 23]
    filter: [28, 5, 3, 2]
    groups: 4
    stride: [2, 1]
    pad: [0, 1, 2, 3]
    dilation: [1, 2]
  - {name: 3d, input: [-1, 20, 5, 8, 9], filter: [24, 20, 3, 3, 3], stride: [2, 1, 1], pad: 1}
  - {name: transposed, transposed: true, input: [-1, 24, 7, 8], filter: [24, 20, 4, 4], stride: 2, pad: 1}
  - name: transposed-3d
    transposed: true
    input: [-1, 20, 3, 4, 5]
    filter: [20, 9, 3, 2, 3]
    groups: 2
    stride: [2, 3, 1]
    pad: [1, 0, 0, 1, 2, 1]
    dilation: [1, 1, 2]
    output_padding: [1, 2, 0]
  - {name: fused, input: [-1, 24, 9, 9], filter: [40, 24, 3, 3], pad: 1, scale: true, residual: true, activation: silu}
  - name: int8
    input: [-1, 40, 9, 9]
    filter: [24, 40, 3, 3]
    pad: 1
    dtype: [s8, u8]
    output_dtype: u8
    zero_point: {input: 5, output: 128}
  - {name: fp8, input: [-1, 40, 9, 9], filter: [24, 40, 3, 3], pad: 1, dtype: [e4m3, e5m2]}
