# Cases that overflow 32-bit indices. Each takes the size of its tensors, under 5 GiB, and less than
# 2 GiB more. They are in f16 to halve that; use --dtype f32 for a kernel that takes no f16.
# Source: written for convrig.
name: huge
defaults: {dtype: f16, direction: [forward, backward_data, backward_weights]}
cases:
  # The images after the 32nd start past 2^31 elements.
  - {name: input-by-batch, input: [33, 16, 2048, 2048], filter: [16, 16, 1, 1], stride: 4}
  # One image is larger than that, so the offset within an image overflows.
  - {name: input-one-image, input: [1, 32, 8200, 8200], filter: [16, 32, 1, 1], stride: 9}
  - {name: output-by-batch, input: [33, 1, 512, 512], filter: [256, 1, 1, 1]}
  - {name: output-one-image, input: [1, 1, 2900, 2900], filter: [256, 1, 1, 1]}
  # For kernels that take only 3x3 filters at stride 1, as Winograd's do.
  - {name: input-3x3, input: [1, 128, 4200, 4200], filter: [1, 128, 3, 3], pad: 1}
  - {name: output-3x3, input: [1, 1, 3000, 3000], filter: [256, 1, 3, 3], pad: 1}
  - {name: weights, input: [1, 512, 32, 32], filter: [4112, 512, 32, 32]}
  # The tensors are small, but one image's im2col matrix has 2.3 billion elements.
  - {name: im2col-matrix, input: [1, 16, 1100, 1100], filter: [2, 16, 11, 11], pad: 5}
  # Each weight's gradient sums 17 million products, more than f32 can count.
  - {name: long-sum, input: [67, 2, 512, 512], filter: [3, 2, 2, 2], direction: backward_weights}
  # Depthwise kernels have index arithmetic of their own.
  - {name: depthwise, input: [1, 1040, 1450, 1450], filter: [1040, 1, 3, 3], groups: 1040, stride: 4, pad: 1}
  # No slice is large, so only the depth's stride takes an offset past 2^31.
  - {name: 3d/input, input: [1, 16, 520, 512, 512], filter: [16, 16, 2, 2, 2], stride: 4}
  - {name: 3d/output, input: [1, 1, 205, 205, 205], filter: [256, 1, 2, 1, 1], pad: {front: 1}}
  - {name: transposed/output, transposed: true, input: [1, 16, 2100, 2100], filter: [16, 32, 2, 2], stride: 4, bias: true}
  - {name: transposed/input, transposed: true, input: [1, 256, 2900, 2900], filter: [256, 1, 1, 2]}
  - name: transposed/3d
    transposed: true
    input: [1, 16, 130, 130, 130]
    filter: [16, 16, 2, 2, 2]
    stride: 4
    output_padding: 1
