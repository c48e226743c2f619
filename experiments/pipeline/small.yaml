# Every stage at a size for one CPU core, on your own corpus of sentences.
# Give --data.root, --data.language and --sign_language. "@NAME" is the output of the stage NAME.
# Each stage hands on its last checkpoint, so that no choice is made on a split that is scored.
sign_language: ???
body: null
data:
  class_path: spoken2sign.datamodules.Folder
  root: ???
  language: en
  size: null
  fps: null
segmentor:
  config: segmentation/folder_ctc
fitting:
  config: fitting/smplsign_x
retriever:
  config: retrieval/dictionary_small
  monitor: null
  data: {root: "@takes"}
  model: {views: {body: "${body}"}}
  trainer: {max_epochs: 10}
connector:
  config: connector/dictionary_small
  monitor: null
  data: {root: "@takes"}
  model: {body: "${body}"}
text2gloss:
  config: text2gloss/folder_small
  monitor: null
judge_encoder:
  config: backtranslation/small_encoder
judge_decoder:
  config: backtranslation/small_decoder
backtranslation:
  config: backtranslation/small
  data: {motion: "@fitting"}
  model: {recogniser: "@judge_encoder", decoder: "@judge_decoder", views: {body: "${body}"}}
