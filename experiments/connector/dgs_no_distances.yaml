# An ablation: the two poses alone.
extends: connector/dgs_mlp
model:
  init_args:
    network:
      init_args: {distances: false}
