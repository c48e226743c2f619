# On CSL-Daily.
extends: segmentation/csl_heatmaps
model:
  init_args:
    views: {source: motion, angles: [0], max_turn: 20}
