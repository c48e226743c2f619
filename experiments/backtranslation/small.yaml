# Step 3 of 3, on one CPU core: both parts together, on filmed keypoints and on projected motion alike.
# Give the first two steps' checkpoints as --model.recogniser and --model.decoder, and the fits as --data.motion.
model:
  class_path: spoken2sign.backtranslation.module.BackTranslation
  init_args:
    mapping: {reads: glosses, collapse: true}
    views: {source: motion, max_turn: 20}
    filmed: 0.5
    jitter: {stretch: [0.7, 1.4], aspect: 1.15, tilt: 8, noise: 0.005, hands: 0.15}
    losses: {guidance: 1.0}
    rates: {mapper: 0.2, decoder: 0.2}
    optimisation: {lr: 3.0e-3, weight_decay: 0.1, warmup: 0.1}
    search: {beams: 5, longest: 50}
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/corpus
    batch_size: 8
trainer:
  devices: 1
  max_epochs: 8
  check_val_every_n_epoch: ${trainer.max_epochs}
  num_sanity_val_steps: 0
  gradient_clip_val: 20.0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
