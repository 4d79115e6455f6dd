# ResNet-50's distinct convolutions, each with the batch norm, the add and the ReLU that follow it.
# Where two branches meet, the add goes to conv3. `count` is how often the network runs each.
# Source: traced from torchvision 0.28's model, by convrig.from_torch with fuse=True.
name: resnet50_fused
defaults: {batch: 8, scale: true, bias: true, activation: relu}
cases:
  - {name: conv1, input: [-1, 3, 224, 224], filter: [64, 3, 7, 7], stride: 2, pad: 3}
  - {name: layer1.0.conv1, input: [-1, 64, 56, 56], filter: [64, 64, 1, 1]}
  - {name: layer1.0.conv2, input: [-1, 64, 56, 56], filter: [64, 64, 3, 3], pad: 1, count: 3}
  - {name: layer1.0.conv3, input: [-1, 64, 56, 56], filter: [256, 64, 1, 1], residual: true, count: 3}
  - {name: layer1.0.downsample.0, input: [-1, 64, 56, 56], filter: [256, 64, 1, 1], activation: none}
  - {name: layer1.1.conv1, input: [-1, 256, 56, 56], filter: [64, 256, 1, 1], count: 2}
  - {name: layer2.0.conv1, input: [-1, 256, 56, 56], filter: [128, 256, 1, 1]}
  - {name: layer2.0.conv2, input: [-1, 128, 56, 56], filter: [128, 128, 3, 3], stride: 2, pad: 1}
  - {name: layer2.0.conv3, input: [-1, 128, 28, 28], filter: [512, 128, 1, 1], residual: true, count: 4}
  - {name: layer2.0.downsample.0, input: [-1, 256, 56, 56], filter: [512, 256, 1, 1], stride: 2, activation: none}
  - {name: layer2.1.conv1, input: [-1, 512, 28, 28], filter: [128, 512, 1, 1], count: 3}
  - {name: layer2.1.conv2, input: [-1, 128, 28, 28], filter: [128, 128, 3, 3], pad: 1, count: 3}
  - {name: layer3.0.conv1, input: [-1, 512, 28, 28], filter: [256, 512, 1, 1]}
  - {name: layer3.0.conv2, input: [-1, 256, 28, 28], filter: [256, 256, 3, 3], stride: 2, pad: 1}
  - {name: layer3.0.conv3, input: [-1, 256, 14, 14], filter: [1024, 256, 1, 1], residual: true, count: 6}
  - {name: layer3.0.downsample.0, input: [-1, 512, 28, 28], filter: [1024, 512, 1, 1], stride: 2, activation: none}
  - {name: layer3.1.conv1, input: [-1, 1024, 14, 14], filter: [256, 1024, 1, 1], count: 5}
  - {name: layer3.1.conv2, input: [-1, 256, 14, 14], filter: [256, 256, 3, 3], pad: 1, count: 5}
  - {name: layer4.0.conv1, input: [-1, 1024, 14, 14], filter: [512, 1024, 1, 1]}
  - {name: layer4.0.conv2, input: [-1, 512, 14, 14], filter: [512, 512, 3, 3], stride: 2, pad: 1}
  - {name: layer4.0.conv3, input: [-1, 512, 7, 7], filter: [2048, 512, 1, 1], residual: true, count: 3}
  - {name: layer4.0.downsample.0, input: [-1, 1024, 14, 14], filter: [2048, 1024, 1, 1], stride: 2, activation: none}
  - {name: layer4.1.conv1, input: [-1, 2048, 7, 7], filter: [512, 2048, 1, 1], count: 2}
  - {name: layer4.1.conv2, input: [-1, 512, 7, 7], filter: [512, 512, 3, 3], pad: 1, count: 2}
