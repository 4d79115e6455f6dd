# The distinct convolutions of an 18-layer ResNet for video. `count` is how often it runs each.
# Source: traced from torchvision 0.28's model, on clips of 16 frames.
name: r3d_18
defaults: {batch: 1}
cases:
  - {name: stem.0, input: [-1, 3, 16, 112, 112], filter: [64, 3, 3, 7, 7], stride: [1, 2, 2], pad: [1, 3, 3]}
  - {name: layer1.0.conv1.0, input: [-1, 64, 16, 56, 56], filter: [64, 64, 3, 3, 3], pad: 1, count: 4}
  - {name: layer2.0.conv1.0, input: [-1, 64, 16, 56, 56], filter: [128, 64, 3, 3, 3], stride: 2, pad: 1}
  - {name: layer2.0.conv2.0, input: [-1, 128, 8, 28, 28], filter: [128, 128, 3, 3, 3], pad: 1, count: 3}
  - {name: layer2.0.downsample.0, input: [-1, 64, 16, 56, 56], filter: [128, 64, 1, 1, 1], stride: 2}
  - {name: layer3.0.conv1.0, input: [-1, 128, 8, 28, 28], filter: [256, 128, 3, 3, 3], stride: 2, pad: 1}
  - {name: layer3.0.conv2.0, input: [-1, 256, 4, 14, 14], filter: [256, 256, 3, 3, 3], pad: 1, count: 3}
  - {name: layer3.0.downsample.0, input: [-1, 128, 8, 28, 28], filter: [256, 128, 1, 1, 1], stride: 2}
  - {name: layer4.0.conv1.0, input: [-1, 256, 4, 14, 14], filter: [512, 256, 3, 3, 3], stride: 2, pad: 1}
  - {name: layer4.0.conv2.0, input: [-1, 512, 2, 7, 7], filter: [512, 512, 3, 3, 3], pad: 1, count: 3}
  - {name: layer4.0.downsample.0, input: [-1, 256, 4, 14, 14], filter: [512, 256, 1, 1, 1], stride: 2}
