# A residual 3D U-Net's distinct convolutions. `count` is how often the network runs each.
# Source: traced from MONAI 1.6's UNet, with 16 to 256 channels and two residual units, on 96^3 voxels.
name: unet3d
defaults: {batch: 2}
cases:
  - {name: 0.residual, input: [-1, 1, 96, 96, 96], filter: [16, 1, 3, 3, 3], stride: 2, pad: 1, bias: true, count: 2}
  - {name: 0.conv.unit1.conv, input: [-1, 16, 48, 48, 48], filter: [16, 16, 3, 3, 3], pad: 1, bias: true, count: 2}
  - {name: 1.0.residual, input: [-1, 16, 48, 48, 48], filter: [32, 16, 3, 3, 3], stride: 2, pad: 1, bias: true, count: 2}
  - {name: 1.0.conv.unit1.conv, input: [-1, 32, 24, 24, 24], filter: [32, 32, 3, 3, 3], pad: 1, bias: true, count: 2}
  - {name: 1.1.0.residual, input: [-1, 32, 24, 24, 24], filter: [64, 32, 3, 3, 3], stride: 2, pad: 1, bias: true, count: 2}
  - {name: 1.1.0.conv.unit1.conv, input: [-1, 64, 12, 12, 12], filter: [64, 64, 3, 3, 3], pad: 1, bias: true, count: 2}
  - {name: 1.1.1.0.residual, input: [-1, 64, 12, 12, 12], filter: [128, 64, 3, 3, 3], stride: 2, pad: 1, bias: true, count: 2}
  - {name: 1.1.1.0.conv.unit1.conv, input: [-1, 128, 6, 6, 6], filter: [128, 128, 3, 3, 3], pad: 1, bias: true}
  - {name: 1.1.1.1.residual, input: [-1, 128, 6, 6, 6], filter: [256, 128, 1, 1, 1], bias: true}
  - {name: 1.1.1.1.conv.unit0.conv, input: [-1, 128, 6, 6, 6], filter: [256, 128, 3, 3, 3], pad: 1, bias: true}
  - {name: 1.1.1.1.conv.unit1.conv, input: [-1, 256, 6, 6, 6], filter: [256, 256, 3, 3, 3], pad: 1, bias: true}
  - {name: 1.1.1.2.0.conv, transposed: true, input: [-1, 384, 6, 6, 6], filter: [384, 64, 3, 3, 3], stride: 2, pad: 1, output_padding: 1, bias: true}
  - {name: 1.1.2.0.conv, transposed: true, input: [-1, 128, 12, 12, 12], filter: [128, 32, 3, 3, 3], stride: 2, pad: 1, output_padding: 1, bias: true}
  - {name: 1.2.0.conv, transposed: true, input: [-1, 64, 24, 24, 24], filter: [64, 16, 3, 3, 3], stride: 2, pad: 1, output_padding: 1, bias: true}
  - {name: 2.0.conv, transposed: true, input: [-1, 32, 48, 48, 48], filter: [32, 2, 3, 3, 3], stride: 2, pad: 1, output_padding: 1, bias: true}
  - {name: 2.1.conv.unit0.conv, input: [-1, 2, 96, 96, 96], filter: [2, 2, 3, 3, 3], pad: 1, bias: true}
