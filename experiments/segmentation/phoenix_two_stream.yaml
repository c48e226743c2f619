# The paper's segmentor. It starts from the two streams trained alone:
# --model.start_from "[VIDEO.ckpt, HEATMAPS.ckpt]".
extends: segmentation/phoenix_heatmaps
model:
  init_args:
    encoder:
      init_args:
        streams: [video, heatmaps]
    losses: {auxiliary: [0.2, 0.5], distillation: 1.0}
