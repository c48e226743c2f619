# The paper's connector as its code trains it, on a dictionary that was cut from sentences.
monitor: val/l1
mode: min
model:
  class_path: spoken2sign.connector.module.Transitions
  init_args:
    network:
      class_path: spoken2sign.connector.lengths.PoseLength
    source: motion
    gaps: [1, 9]
    steered: false
    optimisation: {lr: 2.0e-4, betas: [0.9, 0.999], decay: cosine}
data:
  class_path: spoken2sign.datamodules.CutSentences
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/dictionary
    batch_size: 20  # sentences, so about 128 pairs
trainer:
  devices: 1
  max_epochs: 400
  check_val_every_n_epoch: 10
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
