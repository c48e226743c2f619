# The paper's recipe. It used 8 GPUs; on one, add --data.batch_size 64.
extends: text2gloss/phoenix_mbart
model:
  init_args:
    language_tag: zh_CN
data:
  class_path: spoken2sign.datamodules.CslDaily
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/csl-daily
