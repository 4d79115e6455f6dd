name: resnet50
cases:
  - {name: conv1, input: [1, 3, 2, 2], filter: [8, 3, 2, 2]}
  - {name: layer2.0.conv1, input: [1, 16, 1, 1], filter: [16, 16, 1, 1]}
  - {name: layer3.1.conv1, input: [1, 64, 2, 2], filter: [16, 64, 1, 1]}
  - {name: layer4.1.conv2, input: [1, 64, 2, 2], filter: [16, 64, 3, 3], pad: 1}
