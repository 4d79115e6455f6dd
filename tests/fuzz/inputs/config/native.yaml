name: example
layout: nchw
seed: 1
base: &base {stride: [2, 1], bias: yes, groups: 2}
defaults: {batch: 8, dtype: [f32, f16], output_dtype: f32}
cases:
  - <<: [*base, {count: 3.0}]
    name: "né"
    input: [-1, 4, 17, 23]
    filter: [8, 2, 3, 2]
    pad: {top: 1, left: 2}
    dilation: [1, 2]
    direction: [forward, backward_data]
    sweep: {batch: [1, 32], activation: [none, relu], pad: [same, [0, 1, 2, 3]]}
---
- {input: [1, 3, 9], filter: [4, 3, 2], pads: [0, 1], auto_pad: NOTSET}
