# The small recipe in 3D, on a dictionary that was cut from sentences. --data.root is the dictionary's folder.
extends: connector/dgs
model:
  init_args:
    source: motion
data:
  class_path: spoken2sign.datamodules.CutSentences
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/dictionary
    batch_size: 32
