# What each kernel must pass on its own before its backend may tune with it.
# Source: written for convrig.
name: screen
defaults: {dtype: f16}
cases:
  # Between them every kernel takes one. compute-sanitizer runs these.
  - {name: plain/1x1, input: [2, 128, 9, 9], filter: [64, 128, 1, 1]}
  - {name: plain/3x3, input: [1, 64, 10, 10], filter: [64, 64, 3, 3], pad: 1, bias: true}
  - {name: plain/stem, input: [1, 3, 20, 20], filter: [16, 3, 7, 7], stride: 2, pad: 3}
  - {name: plain/depthwise, input: [1, 24, 9, 9], filter: [24, 1, 3, 3], groups: 24, pad: 1}

  - {name: tails, input: [3, 70, 7, 9], filter: [261, 70, 1, 1], bias: true, activation: relu,
     dtype: bf16}
  - {name: axes, input: [2, 35, 13, 10], filter: [19, 35, 2, 3], stride: [3, 2], pad: [1, 2, 3, 4],
     dilation: [2, 3], output_dtype: f32}
  - {name: groups, input: [2, 128, 5, 7], filter: [128, 64, 3, 3], groups: 2, stride: 2, pad: 1}
  - {name: long-sum, input: [1, 512, 7, 7], filter: [64, 512, 3, 3], pad: 1}
  # More tiles than multiprocessors, so that a persistent block takes several.
  - {name: many-tiles/1x1, input: [14, 32, 56, 56], filter: [32, 32, 1, 1]}
  - {name: many-tiles/3x3, input: [14, 32, 56, 56], filter: [32, 32, 3, 3], pad: 1}
