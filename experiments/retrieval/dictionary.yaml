# The paper's retriever, on the takes of a dictionary. --data.root is the dictionary's folder.
# For German or Chinese glosses, give fastText's file of that language as --model.word_vectors.
extends: retrieval/wlasl_nla
data:
  class_path: spoken2sign.datamodules.Takes
  init_args:
    root: ${oc.env:SPOKEN2SIGN_DATA,data}/dictionary
    batch_size: 4
    workers: 2
