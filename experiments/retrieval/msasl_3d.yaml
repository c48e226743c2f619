# With 3D keypoint augmentation.
extends: retrieval/msasl
model:
  init_args:
    views: {max_turn: 20}
