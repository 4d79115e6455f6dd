layout: nchw
cases:
- name: grouped
  direction: forward
  input: [2, 18, 5, 5]
  filter: [6, 6, 3, 3]
  stride: [2, 2]
  pad: [1, 1, 1, 1]
  dilation: [1, 1]
  groups: 3
  bias: true
  activation: relu
