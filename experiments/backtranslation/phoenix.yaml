# The paper's step 3 of 3: head, mapper and mBART together, on a frozen backbone. It used 8 GPUs.
# Give the first two steps' checkpoints as --model.recogniser and --model.decoder, and the fits as --data.motion.
monitor: val/bleu4
model:
  class_path: spoken2sign.backtranslation.module.BackTranslation
  init_args:
    mapping: {reads: features}
    views: {source: motion, angles: [0], max_turn: 20}
    label_smoothing: 0.2
    rates: {encoder: 0, head: 0.3, mapper: 1.0, decoder: 0.01}
    optimisation: {lr: 1.0e-3, betas: [0.9, 0.998], weight_decay: 1.0e-3, decoupled: false, decay: cosine}
data:
  class_path: spoken2sign.datamodules.Phoenix
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/phoenix
    batch_size: 8
    workers: 4
trainer:
  max_epochs: 40
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
