# Kinds of 3D and transposed layer that the suites lack, for cpu_speed.sh.
# Source: written for convrig.
name: operator-kinds
defaults: {bias: true}
cases:
  - {transposed: true, input: [8, 512, 4, 4], filter: [512, 256, 4, 4], stride: 2, pad: 1}
  - {transposed: true, input: [8, 128, 16, 16], filter: [128, 64, 4, 4], stride: 2, pad: 1}
  - {transposed: true, input: [8, 64, 32, 32], filter: [64, 3, 4, 4], stride: 2, pad: 1}
  - {transposed: true, input: [1, 256, 32, 32], filter: [256, 128, 3, 3], stride: 2, pad: 1}
  - {transposed: true, input: [1, 64, 56, 56], filter: [64, 64, 3, 3], pad: 1}
  - {transposed: true, input: [1, 21, 32, 32], filter: [21, 21, 16, 16], stride: 8, pad: 4}
  - {transposed: true, input: [1, 256, 1, 512], filter: [256, 128, 1, 16], stride: [1, 8], pad: [0, 4]}
  - {transposed: true, input: [1, 64, 64, 64], filter: [64, 1, 4, 4], stride: 2, pad: 1, groups: 64}
  - {transposed: true, input: [8, 100, 1, 1], filter: [100, 512, 4, 4]}
  - {transposed: true, input: [1, 64, 16, 16, 16], filter: [64, 32, 2, 2, 2], stride: 2}
  - {transposed: true, input: [2, 3, 16, 32, 32], filter: [3, 16, 3, 3, 3], stride: 2, pad: 1}
  - {input: [1, 64, 8, 56, 56], filter: [144, 64, 1, 3, 3], pad: [0, 1, 1]}
  - {input: [1, 144, 8, 56, 56], filter: [64, 144, 3, 1, 1], pad: [1, 0, 0]}
  - {input: [1, 576, 4, 14, 14], filter: [256, 576, 3, 1, 1], pad: [1, 0, 0]}
  - {input: [1, 54, 16, 56, 56], filter: [54, 1, 3, 3, 3], pad: 1, groups: 54}
  - {input: [1, 216, 16, 14, 14], filter: [216, 1, 3, 3, 3], pad: 1, groups: 216}
  - {input: [1, 108, 16, 56, 56], filter: [108, 1, 3, 3, 3], stride: [1, 2, 2], pad: 1, groups: 108}
  - {input: [1, 24, 16, 56, 56], filter: [24, 1, 5, 1, 1], pad: [2, 0, 0], groups: 24}
  - {input: [1, 4, 32, 64, 64], filter: [32, 4, 3, 3, 3], pad: 1}
  - {input: [1, 3, 16, 112, 112], filter: [8, 3, 5, 7, 7], stride: [1, 2, 2], pad: [2, 3, 3]}
  - {input: [1, 3, 8, 224, 224], filter: [768, 3, 2, 16, 16], stride: [2, 16, 16]}
  - {input: [1, 8, 32, 56, 56], filter: [8, 8, 3, 3, 3], pad: 1}
