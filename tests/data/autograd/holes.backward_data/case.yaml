layout: nchw
cases:
- name: holes
  direction: backward_data
  input: [1, 3, 14, 9]
  filter: [4, 3, 3, 2]
  stride: [4, 3]
  pad: [1, 0, 0, 0]
  dilation: [2, 1]
  groups: 1
