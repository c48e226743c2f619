# The paper's method on an encoder-decoder that is an eighth of mBART's size.
extends: text2gloss/phoenix_mbart
model:
  init_args:
    pretrained: google/flan-t5-small
    language_tag: null
    backbone: {dropout_rate: 0.1}
    label_smoothing: 0.1
    optimisation: {lr: 1.0e-3, betas: [0.9, 0.98], weight_decay: 0.01, decoupled: true, warmup: 0.05}
data:
  init_args:
    batch_size: 64
trainer:
  max_epochs: 10
  gradient_clip_val: 10.0
