- {in_channels=3, out_channels=8, kernel_size=(3, 2), input_size=9, padding='same', padding_mode=zeros}
- {input_shape: (9, 9, 3), filters: 4, kernel_size: 3, data_format: channels_last, use_bias: True}
- fm_shape: torch.Size([1, 4, 8, 8])
  w_shape: (4, 1, 3, 3)
  group: 4
  pad_mode: same
  padding: 0
  strides: 2
  stride: (2, 2)
  dtype: np.float16
  sweep: {kernel_shape: [(1,), 3], dilation_rate: (1, 2)}
