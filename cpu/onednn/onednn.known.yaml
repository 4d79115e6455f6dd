# Faults of oneDNN 3.13, which docs/onednn.md describes. tests/onednn/ shows each without convrig.
# A transposed case runs the kernels of its mirror image, with c and k, x and y, and forward and
# backward data exchanged.

# Besides the overrun it can give any wrong sum, so the shape identifies it.
- &few_channels
  backend: onednn
  direction: backward_weights
  dtype: f32
  algorithm: "jit_1x1:avx2,*oneDNN 3.13."
  sizes: {transposed: 0, c: [1, 7], r: 1, s: 1, stride_h: [2, 2147483647]}
  reason: oneDNN 3.13's jit_1x1 overruns its scratchpad on a strided layer of few channels
- <<: *few_channels
  sizes: {transposed: 0, c: [1, 7], r: 1, s: 1, stride_w: [2, 2147483647]}
- <<: *few_channels
  algorithm: "jit_1x1:avx512_core,*oneDNN 3.13."
  sizes: {transposed: 0, c: [1, 15], r: 1, s: 1, stride_h: [2, 2147483647]}
- <<: *few_channels
  algorithm: "jit_1x1:avx512_core,*oneDNN 3.13."
  sizes: {transposed: 0, c: [1, 15], r: 1, s: 1, stride_w: [2, 2147483647]}
- <<: *few_channels
  dtype: bf16
  algorithm: "jit_bf16_1x1:avx512_core*oneDNN 3.13."
  sizes: {transposed: 0, c: [1, 15]}
  detail: wrote past the end of the workspace
- <<: *few_channels
  sizes: {transposed: 1, k: [1, 7], r: 1, s: 1, stride_h: [2, 2147483647]}
- <<: *few_channels
  sizes: {transposed: 1, k: [1, 7], r: 1, s: 1, stride_w: [2, 2147483647]}
- <<: *few_channels
  algorithm: "jit_1x1:avx512_core,*oneDNN 3.13."
  sizes: {transposed: 1, k: [1, 15], r: 1, s: 1, stride_h: [2, 2147483647]}
- <<: *few_channels
  algorithm: "jit_1x1:avx512_core,*oneDNN 3.13."
  sizes: {transposed: 1, k: [1, 15], r: 1, s: 1, stride_w: [2, 2147483647]}
- <<: *few_channels
  dtype: bf16
  algorithm: "jit_bf16_1x1:avx512_core*oneDNN 3.13."
  sizes: {transposed: 1, k: [1, 15]}
  detail: wrote past the end of the workspace

- &one_filter
  backend: onednn
  direction: forward
  dtype: f32
  algorithm: "ip:any+_matmul:avx2,*oneDNN 3.13."
  sizes: {transposed: 0, k: 1, o: 1, p: 1, q: 1}
  detail: wrong values
  reason: oneDNN 3.13 gives wrong sums for one filter that is as large as the image
- <<: *one_filter
  direction: backward_data
  sizes: {transposed: 1, c: 1, d: 1, h: 1, w: 1}

- &last_channels
  backend: onednn
  direction: backward_data
  dtype: f32
  algorithm: "jit:avx512_core,*oneDNN 3.13."
  detail: read past the end of dx
  reason: oneDNN 3.13's jit:avx512_core reads a whole vector at the last channels of dx
- <<: *last_channels
  direction: forward
  algorithm: "conv:any+jit:avx512_core,*oneDNN 3.13."
  detail: read past the end of y

- backend: onednn
  direction: backward_weights
  dtype: bf16
  algorithm:
    - "jit_bf16:avx512_core*oneDNN 3.13."
    - "jit:avx10_1_512_amx,*oneDNN 3.13."
    - "brgconv_bwd_w:avx10_1_512_amx,*oneDNN 3.13."
  detail: NaN from workspace that was read before it was written
  reason: oneDNN 3.13's bf16 backward weights reads scratchpad that it has not written

- &past_scratchpad
  backend: onednn
  direction: backward_weights
  dtype: bf16
  algorithm: "jit_bf16:avx512_core*oneDNN 3.13."
  sizes: {dil_h: [2, 2147483647]}
  detail: read past the end of the workspace
  reason: oneDNN 3.13's jit_bf16 reads past its scratchpad on a dilated layer
- <<: *past_scratchpad
  sizes: {t: [2, 2147483647]}
  reason: oneDNN 3.13's jit_bf16 reads past its scratchpad on a 3D layer

- backend: onednn
  direction: backward_weights
  dtype: bf16
  algorithm: "jit_bf16:avx512_core*oneDNN 3.13."
  detail: [read past the end of x, read past the end of dy, NaN from memory just outside a buffer]
  reason: oneDNN 3.13's jit_bf16 backward weights reads past the end of its inputs

- &odd_sum
  backend: onednn
  direction: forward
  dtype: bf16
  algorithm: "jit_bf16_1x1:avx512_core*oneDNN 3.13."
  sizes: {transposed: 0, c: odd}
  detail: wrong values
  reason: oneDNN 3.13's jit_bf16_1x1 gives wrong sums over an odd number of channels
- <<: *odd_sum
  direction: backward_data
  sizes: {k: odd}
- <<: *odd_sum
  algorithm: "conv:any+jit_bf16_1x1:avx512_core*oneDNN 3.13."
  sizes: {transposed: 1, c: odd}

- backend: onednn
  dtype: [s8, u8]
  algorithm: "brg_deconv:*+brgconv_strided:*oneDNN 3.13."
  detail: [wrong values, "repeatability: "]
  reason: oneDNN 3.13's strided deconvolution of integers adds scratchpad that it has not written

- backend: onednn
  dtype: [s8, u8]
  algorithm: "brdgmm_dw:*oneDNN 3.13."
  detail: read before the start of x
  reason: oneDNN 3.13's brdgmm_dw reads the padding of integers from before x

- backend: onednn
  dtype: [s8, u8]
  algorithm: "jit_uni_int8:avx2*oneDNN 3.13."
  sizes: {transposed: 1, out_pad_w: [1, 2147483647]}
  detail: [wrong values, read past the end of x, read past the end of the packed weights]
  reason: oneDNN 3.13's jit_uni_int8 reads past the end of a row where the output is padded

# Limits that oneDNN documents in "Nuances of int8 Computations".
- backend: onednn
  dtype: [s8, u8]
  algorithm: "oneDNN 3.13."
  detail: wrong on the largest sums that integers give
  reason: oneDNN 3.13 converts its sums to f32, which rounds an s32 output beyond 2^24

# A kernel that uses VNNI or AMX has that in its name, and is not excused.
- &saturation
  backend: onednn
  dtype: u8
  algorithm: &without_vnni
    - "unnamed,*oneDNN 3.13."
    - ":sse41,*oneDNN 3.13."
    - ":avx2,*oneDNN 3.13."
    - ":avx512_core,*oneDNN 3.13."
  detail: [products saturate in pairs, "precision: large errors", "precision: small errors"]
  reason: without VNNI, oneDNN 3.13 saturates each pair of products to 16 bits, as it documents
# The name of this fallback does not say whether it has VNNI.
- <<: *saturation
  dtype: [s8, u8]
  algorithm: "gemm_s8*oneDNN 3.13."
- backend: onednn
  dtype: s8
  algorithm: *without_vnni
  detail: ["logic: ", "precision: "]
  reason: without VNNI, oneDNN 3.13 halves the weights of s8 inputs and rounds them, as it documents
