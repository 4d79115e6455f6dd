# Small cases that reach each kind of fault that has shipped in real libraries, in every type and
# direction. docs/verification.md lists the kinds. Tensors past 2^31 elements are in huge.yaml.
# Source: written for convrig.
#
# Most cases have no bias, and many are square or have whole blocks of channels, so that a kernel
# which takes only some problems still meets most kinds. A bias applies to forward only, so a
# case that sweeps it has a twin without one for the backward directions.
name: edge
defaults: {dtype: [f32, f16, bf16], direction: [forward, backward_data, backward_weights]}
cases:
  # The least there can be.
  - {name: tiny/one, input: [1, 1, 1, 1], filter: [1, 1, 1, 1], direction: forward,
     sweep: {bias: [false, true]}}
  - {name: tiny/one, input: [1, 1, 1, 1], filter: [1, 1, 1, 1],
     direction: &backward [backward_data, backward_weights]}
  - {name: tiny/one-output, input: [2, 5, 3, 4], filter: [3, 5, 3, 4]}
  - {name: tiny/one-pixel, input: [3, 17, 1, 1], filter: [18, 17, 3, 3], pad: 1}
  - {name: tiny/one-row, input: [2, 3, 1, 19], filter: [5, 3, 1, 4], pad: [0, 2]}
  - {name: tiny/one-column, input: [2, 3, 19, 1], filter: [5, 3, 4, 1], pad: [2, 0]}

  # Stale state: a small case, a large one and the small one again; then one change at a time.
  - {name: state/small, input: [1, 4, 5, 5], filter: [4, 4, 3, 3]}
  - {name: state/large, input: [2, 20, 12, 12], filter: [20, 20, 3, 3]}
  - {name: state/small-again, input: [1, 4, 5, 5], filter: [4, 4, 3, 3]}
  - {name: state/same-sizes, input: [2, 4, 7, 7], filter: [4, 4, 3, 3], stride: 3,
     sweep: {pad: [[0, 1, 0, 1], [1, 0, 1, 0]], dilation: [1, 2]}}

  # Tails: each size just under, at and just over the tiles, and several tiles long.
  - {name: tail/c7, input: [2, 7, 4, 5], filter: [3, 7, 2, 2]}
  - {name: tail/c9, input: [2, 9, 4, 5], filter: [3, 9, 2, 2]}
  - {name: tail/c15, input: [2, 15, 4, 4], filter: [16, 15, 3, 3], pad: 1}
  - {name: tail/c17, input: [2, 17, 4, 4], filter: [16, 17, 3, 3], pad: 1}
  - {name: tail/c31, input: [2, 31, 3, 4], filter: [3, 31, 1, 1]}
  - {name: tail/c33, input: [2, 33, 3, 4], filter: [3, 33, 1, 1]}
  - {name: tail/c48, input: [2, 48, 3, 3], filter: [16, 48, 3, 3], pad: 1}
  - {name: tail/c63, input: [2, 63, 3, 4], filter: [3, 63, 2, 2]}
  - {name: tail/c65, input: [2, 65, 3, 4], filter: [3, 65, 2, 2]}
  - {name: tail/c127, input: [2, 127, 3, 3], filter: [3, 127, 1, 1]}
  - {name: tail/c129, input: [2, 129, 3, 3], filter: [3, 129, 3, 3], pad: 1}
  - {name: tail/c255, input: [2, 255, 3, 3], filter: [3, 255, 1, 1]}
  - {name: tail/c257, input: [2, 257, 3, 3], filter: [3, 257, 1, 1]}
  - {name: tail/c272, input: [1, 272, 3, 3], filter: [16, 272, 1, 1]}
  - {name: tail/c769, input: [2, 769, 2, 3], filter: [3, 769, 1, 1]}
  - {name: tail/crs63, input: [2, 7, 5, 5], filter: [4, 7, 3, 3]}
  - {name: tail/crs65, input: [2, 13, 3, 7], filter: [4, 13, 1, 5]}
  - {name: tail/crs255, input: [1, 17, 5, 7], filter: [4, 17, 3, 5]}
  - {name: tail/crs258, input: [1, 43, 5, 5], filter: [4, 43, 2, 3]}
  - {name: tail/k, input: [2, 3, 3, 4], direction: forward, sweep: {bias: [false, true],
     filter: [[7, 3, 2, 2], [9, 3, 2, 2], [15, 3, 1, 1], [17, 3, 3, 3], [19, 3, 1, 1],
     [31, 3, 2, 2], [33, 3, 1, 1], [63, 3, 1, 1], [65, 3, 3, 3], [127, 3, 1, 1], [129, 3, 2, 2],
     [255, 3, 1, 1], [257, 3, 1, 1], [769, 3, 1, 1]]}}
  - {name: tail/k, input: [2, 3, 3, 4], direction: *backward, sweep: {filter: [[7, 3, 2, 2],
     [9, 3, 2, 2], [15, 3, 1, 1], [17, 3, 3, 3], [19, 3, 1, 1], [31, 3, 2, 2], [33, 3, 1, 1],
     [63, 3, 1, 1], [65, 3, 3, 3], [127, 3, 1, 1], [129, 3, 2, 2], [255, 3, 1, 1], [257, 3, 1, 1],
     [769, 3, 1, 1]]}}
  - {name: tail/k-blocks, input: [1, 16, 3, 3], sweep: {filter: [
     [48, 16, 3, 3], [144, 16, 1, 1], [272, 16, 1, 1]]}}
  - {name: tail/q, filter: [3, 2, 3, 3], pad: 1, sweep: {input: [
     [1, 2, 3, 7], [1, 2, 3, 8], [1, 2, 3, 9], [1, 2, 3, 15], [1, 2, 3, 17], [1, 2, 3, 31],
     [1, 2, 3, 33], [1, 2, 3, 63], [1, 2, 3, 65], [1, 2, 2, 127], [1, 2, 2, 129], [1, 2, 2, 255],
     [1, 2, 2, 257], [1, 2, 2, 769]]}}
  - {name: tail/p, filter: [3, 2, 3, 3], pad: 1, sweep: {input: [
     [1, 2, 17, 3], [1, 2, 33, 3], [1, 2, 65, 3], [1, 2, 129, 2], [1, 2, 257, 2]]}}
  - {name: tail/npq, filter: [3, 2, 1, 1], sweep: {input: [
     [7, 2, 3, 3], [5, 2, 1, 13], [3, 2, 43, 1], [3, 2, 5, 17], [4, 2, 8, 8], [3, 2, 9, 19],
     [1, 2, 33, 33], [17, 2, 2, 2], [33, 2, 2, 2], [65, 2, 2, 2], [257, 2, 1, 1]]}}
  - {name: tail/blocks, input: [3, 16, 7, 7], filter: [16, 16, 1, 1]}
  - {name: tail/all, input: [2, 35, 9, 15], filter: [67, 35, 1, 1], bias: true}
  - {name: tail/none, input: [1, 64, 8, 8], filter: [64, 64, 1, 1], direction: forward,
     sweep: {bias: [false, true]}}
  - {name: tail/none, input: [1, 64, 8, 8], filter: [64, 64, 1, 1], direction: *backward}

  # Padding: four different pads, even filters, `same`, and pads wider than the filter.
  - {name: pad/four, input: [2, 3, 6, 7], filter: [4, 3, 4, 4], direction: forward,
     sweep: {pad: [[0, 1, 2, 3], [3, 2, 1, 0]], bias: [false, true]}}
  - {name: pad/four, input: [2, 3, 6, 7], filter: [4, 3, 4, 4], direction: *backward,
     sweep: {pad: [[0, 1, 2, 3], [3, 2, 1, 0]]}}
  - {name: pad/one-side, input: [1, 3, 5, 5], filter: [4, 3, 3, 3],
     sweep: {pad: [{top: 1}, {bottom: 1}, {left: 1}, {right: 1}]}}
  - {name: pad/same-even-filter, input: [1, 3, 6, 7], filter: [4, 3, 2, 4],
     sweep: {pad: [same, same_lower]}}
  - {name: pad/same-stride, filter: [4, 3, 3, 3], stride: 2,
     sweep: {input: [[2, 3, 8, 8], [2, 3, 7, 7], [1, 3, 7, 10]], pad: [same, same_lower]}}
  - {name: pad/same-dilation, input: [1, 3, 8, 9], filter: [4, 3, 2, 3], dilation: 3, pad: same,
     sweep: {stride: [1, 2]}}
  - {name: pad/wide, input: [2, 3, 4, 4], filter: [4, 3, 3, 3], pad: 4, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: pad/wide, input: [2, 3, 4, 4], filter: [4, 3, 3, 3], pad: 4, direction: *backward}
  - {name: pad/wide-uneven, input: [1, 3, 3, 4], filter: [18, 3, 2, 2], pad: [5, 3, 4, 7],
     stride: 2, direction: forward, sweep: {bias: [false, true]}}
  - {name: pad/wide-uneven, input: [1, 3, 3, 4], filter: [18, 3, 2, 2], pad: [5, 3, 4, 7],
     stride: 2, direction: *backward}
  - {name: pad/full, input: [1, 3, 4, 4], filter: [4, 3, 3, 3], pad: 2}
  - {name: pad/only-padding, input: [1, 2, 1, 1], filter: [3, 2, 2, 2], pad: 1, dilation: 2, bias: true}

  # Dilation, crossed with padding, stride and depthwise.
  - {name: dilation/crossed, input: [2, 3, 11, 11], filter: [4, 3, 3, 3],
     sweep: {dilation: [2, 3], pad: [0, 2], stride: [1, 2]}}
  - {name: dilation/depthwise, input: [2, 18, 9, 9], filter: [18, 1, 3, 3], groups: 18, dilation: 2,
     pad: 2, sweep: {stride: [1, 2]}}
  - {name: dilation/past-the-image, input: [1, 3, 7, 7], filter: [4, 3, 3, 3], dilation: 12, pad: 12}

  # Unusual sizes.
  - {name: unusual/stride, input: [2, 3, 14, 14], filter: [4, 3, 3, 3], sweep: {stride: [3, 4, 5]}}
  - {name: unusual/stride-past-filter, input: [2, 3, 20, 21], filter: [4, 3, 2, 2], stride: [7, 9], pad: 1}
  - {name: unusual/stride-past-image, input: [2, 3, 4, 4], filter: [4, 3, 3, 3], stride: 17}
  - {name: unusual/dilation, input: [1, 3, 17, 18], filter: [4, 3, 3, 3], dilation: [5, 7], pad: 1}
  - {name: unusual/5x5, input: [2, 3, 7, 7], filter: [4, 3, 5, 5], pad: 2}
  - {name: unusual/stem, input: [2, 3, 12, 12], filter: [16, 3, 7, 7], stride: 2, pad: 3}
  - {name: unusual/11x11, input: [1, 3, 19, 19], filter: [4, 3, 11, 11], stride: 4, pad: 2}
  - {name: unusual/17x17, input: [1, 2, 6, 6], filter: [2, 2, 17, 17], pad: 8}
  - {name: unusual/long-filter, input: [1, 2, 40, 40], sweep: {filter: [[2, 2, 1, 35], [2, 2, 35, 1]]},
     stride: 3}

  # Height and width swapped: each setting differs between the axes, alone and then together.
  - {name: axes/size, input: [2, 3, 5, 9], filter: [4, 3, 3, 3], pad: 1}
  - {name: axes/filter, input: [1, 3, 7, 7], sweep: {filter: [[4, 3, 1, 3], [4, 3, 3, 1], [4, 3, 2, 5]]}}
  - {name: axes/stride, input: [1, 3, 9, 9], filter: [4, 3, 3, 3], sweep: {stride: [[1, 2], [3, 1]]}}
  - {name: axes/pad, input: [1, 3, 5, 5], filter: [4, 3, 3, 3], sweep: {pad: [[0, 1], [2, 0]]}}
  - {name: axes/dilation, input: [1, 3, 9, 9], filter: [4, 3, 3, 3], sweep: {dilation: [[1, 2], [3, 1]]}}
  - {name: axes/all, input: [2, 5, 13, 10], filter: [6, 5, 2, 3], stride: [3, 2], pad: [1, 2, 3, 4],
     dilation: [2, 3], direction: forward, sweep: {bias: [false, true]}}
  - {name: axes/all, input: [2, 5, 13, 10], filter: [6, 5, 2, 3], stride: [3, 2], pad: [1, 2, 3, 4],
     dilation: [2, 3], direction: *backward}

  # Fast paths: 1x1 and 3x3 on whole blocks, plain and then with one thing that rules the path out.
  - {name: fast/1x1, input: [2, 16, 5, 5], filter: [16, 16, 1, 1], direction: forward,
     sweep: {bias: [false, true]}}
  - {name: fast/1x1, input: [2, 16, 5, 5], filter: [16, 16, 1, 1], direction: *backward}
  - {name: fast/1x1, input: [2, 16, 5, 5], filter: [16, 16, 1, 1], sweep: {stride: [2, [1, 2], [2, 1]]}}
  - {name: fast/1x1, input: [2, 16, 4, 4], filter: [16, 16, 1, 1],
     sweep: {pad: [1, [0, 1], [1, 0], {bottom: 1}, {right: 1}]}}
  - {name: fast/1x1-same-size, input: [2, 16, 3, 3], filter: [16, 16, 1, 1], stride: 2, pad: 1}
  - {name: fast/1x1-dilation, input: [2, 16, 4, 4], filter: [16, 16, 1, 1], dilation: 2}
  - {name: fast/1x1-groups, input: [2, 32, 4, 4], filter: [32, 16, 1, 1], groups: 2}
  - {name: fast/3x3, input: [1, 16, 6, 6], filter: [16, 16, 3, 3], pad: 1, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: fast/3x3, input: [1, 16, 6, 6], filter: [16, 16, 3, 3], pad: 1, direction: *backward}
  - {name: fast/3x3, input: [1, 16, 6, 6], filter: [16, 16, 3, 3], pad: 1, sweep: {stride: [2, [1, 2], [2, 1]]}}
  - {name: fast/3x3, input: [1, 16, 4, 4], filter: [16, 16, 3, 3], sweep: {pad: [0, 2, [1, 0, 1, 0], [1, 2, 1, 2]]}}
  - {name: fast/3x3, input: [1, 16, 6, 6], filter: [16, 16, 3, 3], pad: 1, sweep: {dilation: [2, [1, 2], [2, 1]]}}
  - {name: fast/3x3-groups, input: [1, 32, 5, 5], filter: [32, 16, 3, 3], pad: 1, groups: 2}

  # Groups: few channels in each, groups that straddle a block, and channel multipliers.
  - {name: groups/two, input: [2, 6, 5, 6], filter: [4, 3, 3, 3], groups: 2, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: groups/two, input: [2, 6, 5, 6], filter: [4, 3, 3, 3], groups: 2, direction: *backward}
  - {name: groups/of-two, input: [2, 24, 4, 4], filter: [24, 2, 3, 3], groups: 12, pad: 1}
  - {name: groups/of-four, input: [1, 32, 5, 5], filter: [32, 4, 3, 3], groups: 8, pad: 1, stride: 2}
  - {name: groups/of-eight, input: [2, 24, 4, 4], filter: [48, 8, 1, 1], groups: 3}
  - {name: groups/straddling, input: [2, 35, 4, 5], filter: [15, 7, 2, 2], groups: 5,
     direction: forward, sweep: {bias: [false, true]}}
  - {name: groups/straddling, input: [2, 35, 4, 5], filter: [15, 7, 2, 2], groups: 5,
     direction: *backward}
  - {name: groups/wide-straddling, input: [1, 54, 4, 4], filter: [60, 18, 2, 2], groups: 3}
  - {name: groups/one-output-each, input: [2, 20, 4, 4], filter: [5, 4, 3, 3], groups: 5, pad: 1}
  - {name: groups/depthwise, input: [2, 32, 6, 6], filter: [32, 1, 3, 3], groups: 32, pad: 1,
     direction: forward, sweep: {stride: [1, 2], bias: [false, true]}}
  - {name: groups/depthwise, input: [2, 32, 6, 6], filter: [32, 1, 3, 3], groups: 32, pad: 1,
     direction: *backward, sweep: {stride: [1, 2]}}
  - {name: groups/depthwise-tail, input: [2, 19, 6, 9], filter: [19, 1, 5, 3], groups: 19, pad: [2, 1, 0, 1]}
  - {name: groups/depthwise-1x1, input: [2, 300, 2, 2], filter: [300, 1, 1, 1], groups: 300}
  - {name: groups/multiplier, input: [2, 7, 5, 5], groups: 7, pad: 1, sweep: {filter: [[14, 1, 3, 3], [21, 1, 3, 3]]}}

  # Faults that need two things at once, such as a second tile and a stride.
  - {name: crossed/channels, input: [1, 261, 2, 3], filter: [131, 261, 1, 1], direction: forward,
     sweep: {bias: [false, true]}}
  - {name: crossed/channels, input: [1, 261, 2, 3], filter: [131, 261, 1, 1], direction: *backward}
  - {name: crossed/channels-3x3, input: [1, 67, 2, 2], filter: [67, 67, 3, 3], pad: 1, bias: true}
  - {name: crossed/tiles-stride, filter: [3, 2, 3, 3], stride: 2, pad: 1,
     sweep: {input: [[2, 2, 5, 139], [2, 2, 139, 5]]}}
  - {name: crossed/tiles-dilation, filter: [3, 2, 3, 3], dilation: 2, pad: 2,
     sweep: {input: [[2, 2, 3, 69], [2, 2, 69, 3]]}}
  - {name: crossed/tiles-bias, input: [2, 2, 19, 35], filter: [3, 2, 2, 2], pad: [0, 1, 2, 3], bias: true}
  - {name: crossed/tiles-depthwise, input: [1, 3, 37, 70], filter: [3, 1, 3, 3], groups: 3, pad: 1,
     sweep: {stride: [1, 2]}}
  - {name: crossed/tiles-groups, input: [2, 6, 3, 37], filter: [4, 3, 3, 3], groups: 2, pad: 1}
  - {name: crossed/tail-stride, input: [2, 35, 7, 8], filter: [19, 35, 2, 2], stride: 2, dilation: [2, 3], pad: 1}
  - {name: crossed/groups-axes, input: [2, 6, 11, 12], stride: [2, 1], dilation: [2, 3],
     pad: [1, 2, 0, 3], filter: [4, 3, 3, 2], groups: 2, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: crossed/groups-axes, input: [2, 6, 11, 12], stride: [2, 1], dilation: [2, 3],
     pad: [1, 2, 0, 3], filter: [4, 3, 3, 2], groups: 2, direction: *backward}
  - {name: crossed/multiplier-axes, input: [2, 5, 9, 10], stride: [1, 2], dilation: [3, 2], pad: 1,
     filter: [15, 1, 2, 3], groups: 5, direction: forward, sweep: {bias: [false, true]}}
  - {name: crossed/multiplier-axes, input: [2, 5, 9, 10], stride: [1, 2], dilation: [3, 2], pad: 1,
     filter: [15, 1, 2, 3], groups: 5, direction: *backward}
  - {name: crossed/1x1-bias, input: [2, 16, 5, 5], filter: [16, 16, 1, 1], bias: true,
     sweep: {stride: [1, 2], pad: [0, 1]}}

  # Tensor-core kernels often take only channels in multiples of 16 to 128.
  # From 3x3 to groups they are just too large for the extra calls of small cases, which saves time.
  - {name: aligned/16, input: [2, 32, 2, 19], filter: [32, 32, 3, 3], pad: 1}
  - {name: aligned/64, input: [2, 64, 2, 2], filter: [64, 64, 2, 2], pad: [0, 1, 1, 0], bias: true}
  - {name: aligned/3x3, input: [2, 64, 3, 21], filter: [64, 64, 3, 3], pad: 1, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: aligned/3x3, input: [2, 64, 3, 21], filter: [64, 64, 3, 3], pad: 1, direction: *backward}
  - {name: aligned/3x3-stride, input: [2, 64, 6, 39], filter: [64, 64, 3, 3], pad: 1, stride: 2}
  - {name: aligned/3x3-dilation, input: [2, 64, 5, 21], filter: [64, 64, 3, 3], pad: [1, 2], dilation: 2}
  - {name: aligned/3x3-128, input: [2, 128, 3, 5], filter: [128, 128, 3, 3], pad: 1}
  - {name: aligned/1x1, input: [3, 128, 5, 9], filter: [256, 128, 1, 1]}
  - {name: aligned/1x1-stride, input: [2, 256, 7, 33], filter: [128, 256, 1, 1], stride: 2, bias: true}
  - {name: aligned/axes, input: [2, 128, 12, 9], filter: [128, 128, 2, 3], stride: [3, 2], dilation: [2, 3],
     pad: [1, 2, 3, 4]}
  - {name: aligned/groups, input: [2, 128, 5, 7], filter: [128, 64, 3, 3], groups: 2, pad: 1}
  - {name: aligned/depthwise, input: [2, 128, 3, 19], filter: [128, 1, 3, 3], groups: 128, pad: 1, bias: true}

  # The batch index, and layouts that look alike.
  - {name: layout/batch, input: [5, 18, 3, 4], filter: [19, 18, 2, 2], direction: forward,
     sweep: {bias: [false, true]}}
  - {name: layout/batch, input: [5, 18, 3, 4], filter: [19, 18, 2, 2], direction: *backward}
  - {name: layout/one-channel, input: [3, 1, 6, 7], filter: [5, 1, 3, 3]}
  - {name: layout/one-filter, input: [3, 5, 6, 7], filter: [1, 5, 3, 3]}
  - {name: layout/all-equal, input: [4, 4, 4, 4], filter: [4, 4, 3, 3], pad: 1}
  - {name: layout/all-sixteen, input: [1, 16, 16, 16], filter: [16, 16, 1, 1]}

  # 16-bit indices and launch limits.
  - {name: limit/n, input: [65539, 1, 1, 1], filter: [1, 1, 1, 1]}
  - {name: limit/h, input: [1, 1, 65539, 1], filter: [1, 1, 3, 1], pad: [1, 0]}
  - {name: limit/w, input: [1, 1, 1, 65539], filter: [1, 1, 1, 3], pad: [0, 1]}
  - {name: limit/pq, input: [1, 1, 257, 257], filter: [1, 1, 3, 3], pad: 1}
  - {name: limit/npq, input: [5, 2, 115, 115], filter: [2, 2, 1, 1]}
  - {name: limit/c, input: [1, 65539, 1, 1], filter: [2, 65539, 1, 1]}
  - {name: limit/k, input: [1, 2, 1, 1], filter: [65539, 2, 1, 1]}

  # Precision: short sums show cut inputs and a narrow bias, and long ones show narrow sums.
  - {name: precision/1, input: [2, 1, 12, 12], filter: [16, 1, 1, 1], bias: true}
  - {name: precision/9, input: [2, 1, 12, 12], filter: [8, 1, 3, 3], bias: true}
  - {name: precision/64, input: [2, 64, 6, 6], filter: [16, 64, 1, 1], bias: true}
  - {name: precision/1152, input: [1, 128, 4, 4], filter: [16, 128, 3, 3], direction: forward,
     sweep: {bias: [false, true]}}
  - {name: precision/1152, input: [1, 128, 4, 4], filter: [16, 128, 3, 3], direction: *backward}
  - {name: precision/4608, input: [1, 512, 4, 4], filter: [4, 512, 3, 3]}
  - {name: precision/18432, input: [1, 2048, 3, 3], filter: [4, 2048, 3, 3]}
  - {name: precision/f32-output, input: [2, 35, 5, 5], filter: [19, 35, 3, 3], output_dtype: f32,
     dtype: [f16, bf16], direction: forward, sweep: {bias: [false, true]}}
  - {name: precision/f32-output, input: [2, 35, 5, 5], filter: [19, 35, 3, 3], output_dtype: f32,
     dtype: [f16, bf16], direction: *backward}

  # Races need enough work for the threads to overlap.
  - {name: race/wide, input: [2, 8, 17, 17], filter: [33, 8, 3, 3], pad: 1}

  # Gradients. Inputs that no tap touches: between strides, between dilated taps and past the end.
  - {name: backward/holes, input: [2, 3, 9, 10], filter: [4, 3, 1, 2], stride: [2, 3], direction: *backward,
     sweep: {pad: [0, 1]}}
  - {name: backward/holes-aligned, input: [2, 64, 6, 7], filter: [64, 64, 1, 1], stride: 2,
     direction: *backward}
  - {name: backward/holes-depthwise, input: [2, 18, 9, 9], filter: [18, 1, 2, 2], groups: 18, stride: 3,
     direction: *backward}
  - {name: backward/unread-rows, input: [2, 3, 11, 8], filter: [4, 3, 3, 3], stride: [3, 2],
     direction: *backward}
  # Which taps meet an input depends on what stride and dilation have in common.
  - {name: backward/phases, input: [1, 3, 23, 21], filter: [4, 3, 4, 3], pad: [2, 1, 3, 0],
     direction: *backward, sweep: {stride: [[4, 2], [3, 6]], dilation: [[2, 4], [6, 3]]}}
  # Long sums, which kernels split: over pixels and images for dw, and over filters for dx.
  - {name: backward/long, input: [5, 2, 163, 161], filter: [3, 2, 2, 2], direction: backward_weights}
  - {name: backward/long-aligned, input: [3, 64, 23, 23], filter: [64, 64, 1, 1], direction: backward_weights}
  - {name: backward/long-depthwise, input: [3, 17, 41, 43], filter: [17, 1, 3, 3], groups: 17, pad: 1,
     direction: backward_weights}
  - {name: backward/wide, input: [1, 4, 4, 4], direction: backward_data, pad: 1,
     sweep: {filter: [[128, 4, 3, 3], [2048, 4, 3, 3]]}}
  - {name: backward/f32-output, input: [3, 35, 6, 7], filter: [19, 35, 3, 2], stride: [1, 2], pad: 1,
     output_dtype: f32, dtype: [f16, bf16], direction: *backward}
  - {name: backward/f32-output-aligned, input: [2, 64, 4, 4], filter: [64, 64, 1, 1], output_dtype: f32,
     dtype: [f16, bf16], direction: *backward}
  - {name: backward/f32-output-depthwise, input: [2, 19, 6, 6], filter: [19, 1, 3, 3], groups: 19, pad: 1,
     output_dtype: f32, dtype: [f16, bf16], direction: *backward}

  # ReLU, on each path that may have an epilogue of its own.
  - {name: relu/tails, input: [2, 19, 5, 7], filter: [21, 19, 2, 3], stride: [1, 2], activation: relu,
     direction: forward, sweep: {bias: [false, true]}}
  - {name: relu/padding, input: [2, 3, 4, 4], filter: [4, 3, 3, 3], pad: 4, activation: relu,
     direction: forward, sweep: {bias: [false, true]}}
  - {name: relu/1x1, input: [2, 64, 3, 5], filter: [64, 64, 1, 1], activation: relu, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: relu/3x3, input: [1, 16, 7, 9], filter: [16, 16, 3, 3], pad: 1, bias: true, activation: relu,
     direction: forward}
  - {name: relu/stem, input: [2, 3, 12, 12], filter: [16, 3, 7, 7], stride: 2, pad: 3, bias: true,
     activation: relu, direction: forward}
  - {name: relu/depthwise, input: [2, 19, 6, 9], filter: [19, 1, 3, 3], groups: 19, pad: 1, activation: relu,
     direction: forward, sweep: {bias: [false, true]}}
  - {name: relu/groups, input: [2, 35, 4, 5], filter: [15, 7, 2, 2], groups: 5, bias: true, activation: relu,
     direction: forward}
  - {name: relu/long, input: [1, 512, 4, 4], filter: [4, 512, 3, 3], activation: relu, direction: forward,
     sweep: {bias: [false, true]}}
  - {name: relu/large, input: [2, 64, 3, 21], filter: [64, 64, 3, 3], pad: 1, bias: true, activation: relu,
     direction: forward}
  - {name: relu/f32-output, input: [2, 35, 5, 5], filter: [19, 35, 3, 3], bias: true, activation: relu,
     output_dtype: f32, dtype: [f16, bf16], direction: forward}
