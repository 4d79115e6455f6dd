name: edge
cases:
  - {name: tail/c, input: [1, 5, 3, 3], filter: [3, 5, 2, 2]}
  - {name: tail/k, input: [1, 16, 2, 2], filter: [17, 16, 1, 1]}
  - {name: 3d/tiny, input: [1, 2, 3, 2, 2], filter: [3, 2, 2, 1, 2]}
  - {name: transposed/tiny, transposed: true, input: [1, 2, 2, 2], filter: [2, 3, 2, 2], stride: 2}
