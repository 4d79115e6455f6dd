defaults: {input: [-1, 2, 5, 6], filter: [3, 2, 2, 3]}
cases:
  - {name: right, stride: [2, 1], dilation: [1, 2], pad: [0, 1, 2, 3], bias: true, dtype: [f32, f16]}
  - {name: relu, activation: relu}
  - {name: gradient, direction: [backward_data, backward_weights]}
  - {name: wrong, batch: 2}
  - {name: broken, batch: 3}
