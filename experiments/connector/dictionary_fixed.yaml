# An ablation: always 4 frames.
extends: connector/dictionary
model:
  init_args:
    network:
      class_path: spoken2sign.connector.lengths.FixedLength
      init_args: {frames: 4}
    optimisation: {lr: 0.0}
trainer:
  max_epochs: 1
  check_val_every_n_epoch: 1
