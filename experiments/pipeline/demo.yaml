# Needs no data: it generates a synthetic corpus from the built-in signs, and runs every stage on that.
extends: pipeline/small
sign_language: ase
corpus: {sentences: 240, signers: 8, seed: 0}
data:
  root: "@corpus"
  size: 512x512
retriever:
  trainer: {max_epochs: 4}
text2gloss:
  model: {backbone: {d_model: 64, encoder_layers: 1, dropout: 0.1}, consistency: 0}
  data: {batch_size: 16}
  # Averaging the weights needs thousands of steps.
  trainer: {max_epochs: 20, check_val_every_n_epoch: 20, callbacks: [spoken2sign.callbacks.PredictionWriter]}
