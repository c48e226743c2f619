# German text to glosses, from nothing, on one CPU core.
monitor: val/bleu4
model:
  class_path: spoken2sign.text2gloss.module.Text2Gloss
  init_args:
    backbone:
      model_type: mbart
      d_model: 128
      encoder_layers: 2
      decoder_layers: 1
      encoder_attention_heads: 4
      decoder_attention_heads: 4
      encoder_ffn_dim: 256
      decoder_ffn_dim: 256
      activation_function: relu
      dropout: 0.2
      init_std: 0.04
      max_position_embeddings: 256
    label_smoothing: 0.1
    consistency: 1.0
    noise: {pieces: 0.1, words: 0.1, glosses: 0.1}
    optimisation: {lr: 3.0e-3, weight_decay: 0.1, warmup: 0.06, floor: 0.1}
    search: {beams: 5, length_penalty: 1.2}
data:
  class_path: spoken2sign.datamodules.Phoenix
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/phoenix
    batch_size: 64
trainer:
  devices: 1
  max_epochs: 30
  check_val_every_n_epoch: 5
  num_sanity_val_steps: 0
  gradient_clip_val: 10.0
  callbacks:
    - class_path: spoken2sign.callbacks.WeightAverage
    - class_path: spoken2sign.callbacks.PredictionWriter
    - class_path: spoken2sign.callbacks.SampleTable
    - class_path: spoken2sign.callbacks.AvatarVideos
      init_args:
        dictionary: ${model.init_args.dictionary}
