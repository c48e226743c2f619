# The small recipe on the front and a side view.
extends: retrieval/wlasl_small
model:
  init_args:
    encoder:
      init_args: {views: 2}
    views: {angles: [0, 60]}
