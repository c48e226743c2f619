# An ablation: no elbows or wrists.
extends: connector/dictionary
model:
  init_args:
    network:
      init_args: {arms: false}
