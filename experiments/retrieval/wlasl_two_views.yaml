# Two linked streams, on the front and a side view.
extends: retrieval/wlasl_3d
model:
  init_args:
    encoder:
      init_args:
        streams: [heatmaps, heatmaps]
    views: {angles: [0, 60]}
