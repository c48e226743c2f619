# With language-aware label smoothing and inter-modality mixup.
# The vectors are from https://fasttext.cc/docs/en/crawl-vectors.html.
extends: retrieval/wlasl
model:
  init_args:
    word_vectors: ${oc.env:SPOKEN2SIGN_DATA,data}/cc.en.300.vec.gz
    inter_modality_mixup: true
