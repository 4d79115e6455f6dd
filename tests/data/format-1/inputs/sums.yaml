# The input values depend on the length of the sums.
cases:
  - name: long
    input: [2, 40, 12, 12]
    filter: [32, 40, 3, 3]
    pad: 1
    bias: true
    dtype: [f32, f16, bf16]
    direction: [forward, backward_data, backward_weights]
  - {name: long-relu, input: [1, 520, 1, 1], filter: [64, 520, 1, 1], activation: relu, dtype: f16}
---
defaults: {dtype: f16}
cases:
  - {name: longer, input: [1, 1, 500, 500], filter: [1, 1, 500, 500]}
  - {name: longest, input: [1, 1, 4097, 4097], filter: [1, 1, 1, 1], direction: backward_weights}
