# On CSL-Daily.
extends: segmentation/phoenix_coordinates
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
