# The paper's baseline for 3D augmentation: NLA-SLR's keypoint model on 64 frames of projected motion, for 8 GPUs.
# Fit the videos with `spoken2sign estimate`, into the root's motion/ or give --data.motion.
# The weights are S3D_kinetics400.pt, from https://github.com/kylemin/S3D.
monitor: val/top1
model:
  class_path: spoken2sign.retrieval.module.SignRecognition
  init_args:
    encoder:
      class_path: spoken2sign.networks.two_stream.S3DEncoder
      init_args:
        streams: [heatmaps]
        blocks: 5
        face: false
        sigma: 0.03125
        weights: ${oc.env:SPOKEN2SIGN_DATA,data}/S3D_kinetics400.pt
    views: {source: motion, angles: [0], max_turn: 0}
    clipping: {frames: 64, window: true}
    jitter: {area: 0.7, aspect: 1.3}
    label_smoothing: 0.2
    optimisation: {lr: 1.0e-3, betas: [0.9, 0.998], weight_decay: 1.0e-3, decoupled: false, decay: cosine}
data:
  class_path: spoken2sign.datamodules.Wlasl
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/wlasl
    batch_size: 4
    workers: 2
trainer:
  max_epochs: 100
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
