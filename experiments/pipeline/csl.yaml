# The paper's system on CSL-Daily.
extends: pipeline/phoenix
sign_language: csl
paper: {corpus: csl}
data:
  class_path: spoken2sign.datamodules.CslDaily
  root: ???
  estimator: mmpose
segmentor_video: {config: segmentation/csl_video}
segmentor_heatmaps: {config: segmentation/csl_heatmaps}
segmentor: {config: segmentation/csl_two_stream}
text2gloss: {config: text2gloss/csl_mbart}
judge_encoder: {config: backtranslation/csl_encoder}
judge_decoder: {config: backtranslation/csl_decoder}
backtranslation: {config: backtranslation/csl}
