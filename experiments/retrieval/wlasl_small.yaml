# Single signs from projected motion, on one CPU core.
monitor: val/top1
model:
  class_path: spoken2sign.retrieval.module.SignRecognition
  init_args:
    encoder:
      class_path: spoken2sign.retrieval.encoder.SignEncoder
      init_args: {width: 96, views: 2}
    views: {source: motion, angles: [0, 60], max_turn: 20}
    clipping: {frames: 12, crop: 0.15}
    jitter: {aspect: 1.2, tilt: 8, hands: 0.15}
    detectors: 384
    dropout: 0.3
    summary_weight: 12
    label_smoothing: 0.2
    optimisation: {lr: 4.0e-3, weight_decay: 0.1, warmup: 0.1, decay: cosine}
data:
  class_path: spoken2sign.datamodules.SignAvatars
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/wlasl-motion
    size: 256x256
    batch_size: 32
trainer:
  devices: 1
  max_epochs: 30
  check_val_every_n_epoch: 10
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
