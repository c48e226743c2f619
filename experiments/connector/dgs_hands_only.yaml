# An ablation: no elbows or wrists.
extends: connector/dgs_mlp
model:
  init_args:
    network:
      init_args: {arms: false}
