# The small recipe on your own CSV with `text` and `gloss`. Give --data.root and --data.language.
extends: text2gloss/phoenix_small
data:
  class_path: spoken2sign.datamodules.Folder
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/corpus
