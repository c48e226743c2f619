# TwoStream-SLR's video stream alone.
extends: segmentation/phoenix_heatmaps
model:
  init_args:
    encoder:
      init_args: {streams: [video]}
    losses: {auxiliary: [0.2]}
