# The plug-in tells these apart by their batch.
defaults: {input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], pad: [0, 1, 1, 0]}
cases:
  - {name: a, batch: 2}
  - {name: b, batch: 3, dtype: f16, bias: true, activation: relu, count: 2}
  - {name: "c, \"quoted\"", batch: 4, dtype: bf16, output_dtype: f32, direction: backward_data}
  - {name: "=d", batch: 5, direction: backward_weights, stride: [2, 1], dilation: [1, 2]}
