# Learns sign boundaries from an annotated corpus, on one CPU core. Give --data.held_out to choose the fold.
model:
  class_path: spoken2sign.segmentation.module.Segmentation
  init_args:
    encoder:
      class_path: spoken2sign.networks.coordinates.CoordinateEncoder
      init_args: {width: 48, depth: 4, face: false, dropout: 0.0}
    dropout: 0.0
    least_count: 3
    losses: {ctc: 0, boundaries: 1.0, step_glosses: 0.5}
    jitter: {stretch: [0.65, 1.5], aspect: 1.25, tilt: 12, mirror: 0.5, noise: 0.008, hands: 0.2}
    optimisation: {lr: 6.0e-3, weight_decay: 0.1, warmup: 0.05}
    cutting: {paces: [0.8, 1.25], mirror: true}
    beams: 1
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/dgs-corpus
    language: de
    size: 640x360
    fps: 50
    batch_size: 8
trainer:
  devices: 1
  max_epochs: 70
  check_val_every_n_epoch: ${trainer.max_epochs}
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
    - class_path: spoken2sign.callbacks.SegmentWriter
