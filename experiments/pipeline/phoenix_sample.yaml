# On Phoenix-2014T's annotations and a few dozen of its videos. CTC cannot learn cuts from so few, so the
# segmentor learns the boundaries of the Public DGS Corpus, which is the same sign language.
extends: pipeline/small
sign_language: gsg
paper: {corpus: phoenix}
data:
  class_path: spoken2sign.datamodules.Phoenix
  root: ???
segmentor:
  config: segmentation/dgs_small
  data: {root: "${data.root}/../dgs-corpus"}
text2gloss:
  config: text2gloss/phoenix_small
judge_encoder:
  trainer: {max_epochs: 40}
judge_decoder:
  data: {batch_size: 64}
  trainer: {max_epochs: 4}
