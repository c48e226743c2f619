# With 3D keypoint augmentation.
extends: retrieval/wlasl
model:
  init_args:
    views: {max_turn: 20}
