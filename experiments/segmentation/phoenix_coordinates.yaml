# The coordinate model at the size of a full corpus, for one GPU.
monitor: val/wer
mode: min
model:
  class_path: spoken2sign.segmentation.module.Segmentation
  init_args:
    encoder:
      class_path: spoken2sign.networks.coordinates.CoordinateEncoder
      init_args: {width: 256, depth: 6, stride: 2, dropout: 0.2}
    dropout: 0.3
    jitter: {stretch: [0.6, 1.5], aspect: 1.25, tilt: 12, noise: 0.008, hands: 0.2}
    optimisation: {lr: 2.0e-3, weight_decay: 0.1, warmup: 0.05, decay: cosine}
data:
  class_path: spoken2sign.datamodules.Phoenix
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/phoenix
    batch_size: 16
    workers: 4
trainer:
  max_epochs: 60
  check_val_every_n_epoch: 5
  num_sanity_val_steps: 0
  gradient_clip_val: 20.0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
    - class_path: spoken2sign.callbacks.SegmentWriter
