# TwoStream-SLR's keypoint stream alone, as published: 8 GPUs, and HRNet's keypoints as --data.keypoints.
# S3D_kinetics400.pt comes from https://github.com/kylemin/S3D. Give its path as --model.encoder.weights.
monitor: val/wer
mode: min
model:
  class_path: spoken2sign.segmentation.module.Segmentation
  init_args:
    encoder:
      class_path: spoken2sign.networks.two_stream.S3DEncoder
      init_args:
        streams: [heatmaps]
        pyramid: true
        weights: ${oc.env:SPOKEN2SIGN_DATA,data}/S3D_kinetics400.pt
    head_width: 512
    losses: {auxiliary: [0.5]}
    jitter: {stretch: [0.5, 1.5], area: 0.7, aspect: 1.3, colour: 0.3}
    most_frames: 400
    optimisation: {lr: 1.0e-3, betas: [0.9, 0.998], weight_decay: 1.0e-3, decoupled: false, decay: cosine}
    cutting: {method: paper}
data:
  class_path: spoken2sign.datamodules.Phoenix
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/phoenix
    batch_size: 1
    workers: 4
trainer:
  max_epochs: 40
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
    - class_path: spoken2sign.callbacks.SegmentWriter
