name: r3d_18
cases:
  - {name: stem.0, input: [1, 3, 3, 2, 2], filter: [8, 3, 2, 2, 2]}
