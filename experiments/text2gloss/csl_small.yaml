# Chinese text to glosses, from nothing, on one CPU core.
extends: text2gloss/phoenix_small
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
    distinct: true
