# Step 2 of 3, on one CPU core: the decoder learns to write text from glosses.
model:
  class_path: spoken2sign.backtranslation.glosses.GlossToText
  init_args:
    backbone:
      model_type: mbart
      d_model: 64
      encoder_layers: 1
      decoder_layers: 1
      encoder_attention_heads: 4
      decoder_attention_heads: 4
      encoder_ffn_dim: 128
      decoder_ffn_dim: 128
      activation_function: relu
      dropout: 0.1
      init_std: 0.08
      max_position_embeddings: 256
    optimisation: {lr: 5.0e-3, weight_decay: 0.1, warmup: 0.1}
    search: {beams: 1, longest: 50}
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/corpus
    batch_size: 16
trainer:
  devices: 1
  max_epochs: 25
  check_val_every_n_epoch: ${trainer.max_epochs}
  num_sanity_val_steps: 0
  gradient_clip_val: 10.0
  callbacks:
    - class_path: spoken2sign.callbacks.PredictionWriter
