# ResNet-50 in int8: u8 activations, s8 weights with a scale for each channel, batch norms folded
# into the scale and an s32 bias, and each block's sum and ReLU fused into its last convolution.
# Source: the shapes and fusions are those of torchvision 0.28's model. The types follow the usual
# scheme for CPUs, and come from no calibrated model. conv1's zero point is that of images normalised
# for ImageNet. A deployed sum has a scale of its own, and takes s8 from a downsampling layer; here
# the residual has the output's type and scale.
name: resnet50_int8
defaults: {batch: 8, dtype: u8, output_dtype: u8, scale: true, bias: true, activation: relu}
cases:
  - {name: conv1, input: [-1, 3, 224, 224], filter: [64, 3, 7, 7], stride: 2, pad: 3, zero_point: {input: 114}}
  - {name: layer1.0.conv1, input: [-1, 64, 56, 56], filter: [64, 64, 1, 1]}
  - {name: layer1.0.conv2, input: [-1, 64, 56, 56], filter: [64, 64, 3, 3], pad: 1, count: 3}
  - {name: layer1.0.conv3, input: [-1, 64, 56, 56], filter: [256, 64, 1, 1], residual: true, count: 3}
  - {name: layer1.0.downsample.0, input: [-1, 64, 56, 56], filter: [256, 64, 1, 1], activation: none, output_dtype: s8}
  - {name: layer1.1.conv1, input: [-1, 256, 56, 56], filter: [64, 256, 1, 1], count: 2}
  - {name: layer2.0.conv1, input: [-1, 256, 56, 56], filter: [128, 256, 1, 1]}
  - {name: layer2.0.conv2, input: [-1, 128, 56, 56], filter: [128, 128, 3, 3], stride: 2, pad: 1}
  - {name: layer2.0.conv3, input: [-1, 128, 28, 28], filter: [512, 128, 1, 1], residual: true, count: 4}
  - {name: layer2.0.downsample.0, input: [-1, 256, 56, 56], filter: [512, 256, 1, 1], stride: 2, activation: none, output_dtype: s8}
  - {name: layer2.1.conv1, input: [-1, 512, 28, 28], filter: [128, 512, 1, 1], count: 3}
  - {name: layer2.1.conv2, input: [-1, 128, 28, 28], filter: [128, 128, 3, 3], pad: 1, count: 3}
  - {name: layer3.0.conv1, input: [-1, 512, 28, 28], filter: [256, 512, 1, 1]}
  - {name: layer3.0.conv2, input: [-1, 256, 28, 28], filter: [256, 256, 3, 3], stride: 2, pad: 1}
  - {name: layer3.0.conv3, input: [-1, 256, 14, 14], filter: [1024, 256, 1, 1], residual: true, count: 6}
  - {name: layer3.0.downsample.0, input: [-1, 512, 28, 28], filter: [1024, 512, 1, 1], stride: 2, activation: none, output_dtype: s8}
  - {name: layer3.1.conv1, input: [-1, 1024, 14, 14], filter: [256, 1024, 1, 1], count: 5}
  - {name: layer3.1.conv2, input: [-1, 256, 14, 14], filter: [256, 256, 3, 3], pad: 1, count: 5}
  - {name: layer4.0.conv1, input: [-1, 1024, 14, 14], filter: [512, 1024, 1, 1]}
  - {name: layer4.0.conv2, input: [-1, 512, 14, 14], filter: [512, 512, 3, 3], stride: 2, pad: 1}
  - {name: layer4.0.conv3, input: [-1, 512, 7, 7], filter: [2048, 512, 1, 1], residual: true, count: 3}
  - {name: layer4.0.downsample.0, input: [-1, 1024, 14, 14], filter: [2048, 1024, 1, 1], stride: 2, activation: none, output_dtype: s8}
  - {name: layer4.1.conv1, input: [-1, 2048, 7, 7], filter: [512, 2048, 1, 1], count: 2}
  - {name: layer4.1.conv2, input: [-1, 512, 7, 7], filter: [512, 512, 3, 3], pad: 1, count: 2}
