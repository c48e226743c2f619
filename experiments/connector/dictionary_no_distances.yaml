# An ablation: the two poses alone.
extends: connector/dictionary
model:
  init_args:
    network:
      init_args: {distances: false}
