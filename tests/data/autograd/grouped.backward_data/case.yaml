layout: nchw
cases:
- name: grouped
  direction: backward_data
  input: [2, 18, 5, 5]
  filter: [6, 6, 3, 3]
  stride: [2, 2]
  pad: [1, 1, 1, 1]
  dilation: [1, 1]
  groups: 3
