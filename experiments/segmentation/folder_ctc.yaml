# Learns from glosses alone, on your own corpus of sentences. Each gloss needs some tens of repeats.
model:
  class_path: spoken2sign.segmentation.module.Segmentation
  init_args:
    encoder:
      class_path: spoken2sign.networks.coordinates.CoordinateEncoder
      init_args: {width: 48, depth: 2, face: false}
    losses: {label_priors: 0.3, guidance: 1.0}
    jitter: {stretch: [0.8, 1.25], aspect: 1.15, tilt: 8, noise: 0.005, hands: 0.15}
    optimisation: {lr: 6.0e-3, weight_decay: 0.1, warmup: 0.05}
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/corpus
    batch_size: 8
trainer:
  devices: 1
  max_epochs: 15
  check_val_every_n_epoch: 5
  num_sanity_val_steps: 0
  gradient_clip_val: 20.0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
    - class_path: spoken2sign.callbacks.SegmentWriter
