# The suites here stand in for the real ones in the rehearsal, with the names that the steps select.
name: screen
defaults: {dtype: f16}
cases:
  - {name: plain/1x1, input: [1, 64, 4, 4], filter: [16, 64, 1, 1]}
  - {name: plain/3x3, input: [1, 64, 4, 4], filter: [16, 64, 3, 3], pad: 1}
  - {name: plain/stem, input: [1, 3, 4, 4], filter: [8, 3, 3, 3]}
  - {name: plain/depthwise, input: [1, 8, 4, 4], filter: [8, 1, 3, 3], groups: 8}
