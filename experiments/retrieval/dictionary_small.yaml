# The small recipe on the takes of a dictionary. --data.root is the dictionary's folder.
extends: retrieval/wlasl_small
data:
  class_path: spoken2sign.datamodules.Takes
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/dictionary
    batch_size: 32
