# On CSL-Daily.
extends: segmentation/phoenix_video
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
