# On sentences of the Public DGS Corpus as keypoints, with their boundaries. One recording is the test split.
extends: pipeline/small
sign_language: gsg
splits: [test]
data: {language: de, size: 640x360, fps: 50, held_out: "1413683"}
segmentor:
  config: segmentation/dgs_small
text2gloss:
  data: {batch_size: 16}
  # Averaging the weights needs thousands of steps.
  trainer: {max_epochs: 15, check_val_every_n_epoch: 15, callbacks: [spoken2sign.callbacks.PredictionWriter]}
