name: edge
cases:
  - {name: batch, input: [-1, 5, 3, 3], filter: [3, 5, 2, 2], sweep: {batch: [1, 2, 3, 4]}}
