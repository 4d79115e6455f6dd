name: mobilenet_v2
cases:
  - {name: features.8.conv.1.0, input: [1, 8, 2, 2], filter: [8, 1, 3, 3], pad: 1, groups: 8}
