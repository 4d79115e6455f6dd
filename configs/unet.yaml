# A 2D U-Net's distinct convolutions. `count` is how often the network runs each.
# Source: traced from MONAI 1.6's BasicUNet, with the original paper's widths, on 3x256x256 images.
name: unet
defaults: {batch: 1}
cases:
  - {name: conv_0.conv_0.conv, input: [-1, 3, 256, 256], filter: [64, 3, 3, 3], pad: 1, bias: true}
  - {name: conv_0.conv_1.conv, input: [-1, 64, 256, 256], filter: [64, 64, 3, 3], pad: 1, bias: true, count: 2}
  - {name: down_1.convs.conv_0.conv, input: [-1, 64, 128, 128], filter: [128, 64, 3, 3], pad: 1, bias: true}
  - {name: down_1.convs.conv_1.conv, input: [-1, 128, 128, 128], filter: [128, 128, 3, 3], pad: 1, bias: true, count: 2}
  - {name: down_2.convs.conv_0.conv, input: [-1, 128, 64, 64], filter: [256, 128, 3, 3], pad: 1, bias: true}
  - {name: down_2.convs.conv_1.conv, input: [-1, 256, 64, 64], filter: [256, 256, 3, 3], pad: 1, bias: true, count: 2}
  - {name: down_3.convs.conv_0.conv, input: [-1, 256, 32, 32], filter: [512, 256, 3, 3], pad: 1, bias: true}
  - {name: down_3.convs.conv_1.conv, input: [-1, 512, 32, 32], filter: [512, 512, 3, 3], pad: 1, bias: true, count: 2}
  - {name: down_4.convs.conv_0.conv, input: [-1, 512, 16, 16], filter: [1024, 512, 3, 3], pad: 1, bias: true}
  - {name: down_4.convs.conv_1.conv, input: [-1, 1024, 16, 16], filter: [1024, 1024, 3, 3], pad: 1, bias: true}
  - {name: upcat_4.upsample.deconv, transposed: true, input: [-1, 1024, 16, 16], filter: [1024, 512, 2, 2], stride: 2, bias: true}
  - {name: upcat_4.convs.conv_0.conv, input: [-1, 1024, 32, 32], filter: [512, 1024, 3, 3], pad: 1, bias: true}
  - {name: upcat_3.upsample.deconv, transposed: true, input: [-1, 512, 32, 32], filter: [512, 256, 2, 2], stride: 2, bias: true}
  - {name: upcat_3.convs.conv_0.conv, input: [-1, 512, 64, 64], filter: [256, 512, 3, 3], pad: 1, bias: true}
  - {name: upcat_2.upsample.deconv, transposed: true, input: [-1, 256, 64, 64], filter: [256, 128, 2, 2], stride: 2, bias: true}
  - {name: upcat_2.convs.conv_0.conv, input: [-1, 256, 128, 128], filter: [128, 256, 3, 3], pad: 1, bias: true}
  - {name: upcat_1.upsample.deconv, transposed: true, input: [-1, 128, 128, 128], filter: [128, 128, 2, 2], stride: 2, bias: true}
  - {name: upcat_1.convs.conv_0.conv, input: [-1, 192, 256, 256], filter: [64, 192, 3, 3], pad: 1, bias: true}
  - {name: final_conv, input: [-1, 64, 256, 256], filter: [2, 64, 1, 1], bias: true}
