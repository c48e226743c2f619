# On CSL-Daily.
extends: backtranslation/phoenix
model:
  init_args:
    mapping: {reads: glosses}
    rates: {head: 0.1, mapper: 0.1}
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
