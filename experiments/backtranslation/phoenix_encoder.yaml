# The paper's step 1 of 3: TwoStream's keypoint stream, with CTC on projected motion. Give --data.motion.
extends: segmentation/phoenix_heatmaps
model:
  init_args:
    views: {source: motion, angles: [0], max_turn: 20}
