# Transition lengths from the 2D keypoints and sign boundaries of Public DGS Corpus recordings, on one CPU core.
monitor: val/l1
mode: min
model:
  class_path: spoken2sign.connector.module.Transitions
  init_args:
    network:
      class_path: spoken2sign.connector.lengths.MovementLength
    source: keypoints
    gaps: [0, 9]
    smoothing: 1.0
    optimisation: {lr: 1.0e-2, weight_decay: 3.0}
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/dgs-corpus
    language: de
    size: 640x360
    fps: 50
    batch_size: 32
trainer:
  devices: 1
  max_epochs: 40
  check_val_every_n_epoch: 10
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
