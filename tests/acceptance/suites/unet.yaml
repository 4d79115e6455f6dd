name: unet
cases:
  - {name: upcat_1.upsample.deconv, transposed: true, input: [1, 8, 2, 2], filter: [8, 8, 2, 2], stride: 2}
