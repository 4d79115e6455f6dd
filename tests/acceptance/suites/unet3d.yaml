name: unet3d
cases:
  - {name: 2.0.conv, transposed: true, input: [1, 8, 2, 1, 1], filter: [8, 2, 2, 2, 2], stride: 2}
