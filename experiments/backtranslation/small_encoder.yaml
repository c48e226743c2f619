# Step 1 of 3, on one CPU core: the keypoint encoder learns the glosses with CTC.
model:
  class_path: spoken2sign.segmentation.module.Segmentation
  init_args:
    encoder:
      class_path: spoken2sign.networks.coordinates.CoordinateEncoder
      init_args: {width: 64, depth: 2, kernel: 5, stride: 2, face: false}
    losses: {guidance: 1.0}
    jitter: {stretch: [0.7, 1.4], aspect: 1.15, tilt: 8, noise: 0.005, hands: 0.15}
    optimisation: {lr: 6.0e-3, weight_decay: 0.1, warmup: 0.05}
    beams: 1
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/corpus
    batch_size: 8
trainer:
  devices: 1
  max_epochs: 20
  check_val_every_n_epoch: ${trainer.max_epochs}
  num_sanity_val_steps: 0
  gradient_clip_val: 20.0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
