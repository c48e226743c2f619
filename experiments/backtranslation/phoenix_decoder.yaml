# The paper's step 2 of 3: mBART learns to write text from glosses. It used 8 GPUs.
monitor: val/bleu4
model:
  class_path: spoken2sign.backtranslation.glosses.GlossToText
  init_args:
    pretrained: facebook/mbart-large-cc25
    language_tag: de_DE
    backbone: {dropout: 0.3, attention_dropout: 0.1}
    label_smoothing: 0.2
    optimisation: {lr: 1.0e-5, betas: [0.9, 0.998], weight_decay: 1.0e-3, decoupled: false, decay: cosine}
data:
  class_path: spoken2sign.datamodules.Phoenix
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/phoenix
    batch_size: 8
trainer:
  max_epochs: 80
  num_sanity_val_steps: 0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
