# On CSL-Daily.
extends: backtranslation/phoenix_decoder
model:
  init_args:
    language_tag: zh_CN
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
