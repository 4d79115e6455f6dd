name: smoke
cases:
  - {name: plain, input: [1, 8, 3, 3], filter: [8, 8, 3, 3], bias: true, dtype: f16}
