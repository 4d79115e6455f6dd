layout: nchw
cases:
- name: uneven
  direction: backward_data
  input: [2, 5, 8, 7]
  filter: [6, 5, 3, 2]
  stride: [2, 1]
  pad: [0, 1, 2, 3]
  dilation: [1, 2]
  groups: 1
