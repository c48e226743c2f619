# On CSL-Daily.
extends: segmentation/phoenix_heatmaps
model:
  init_args:
    encoder:
      init_args: {sigma: 0.047}  # 8 of 170 pixels
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
