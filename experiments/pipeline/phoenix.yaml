# The paper's system on Phoenix-2014T, for 8 GPUs. "@NAME" is the output of the stage NAME.
# Give HRNet's keypoints as --keypoints.use, or its weights as --data.estimator mmpose:FILE.
sign_language: gsg
body: null
paper: {corpus: phoenix, setting: frontal}
data:
  class_path: spoken2sign.datamodules.Phoenix
  root: ???
  estimator: mmpose
segmentor_video:
  config: segmentation/phoenix_video
segmentor_heatmaps:
  config: segmentation/phoenix_heatmaps
segmentor:
  config: segmentation/phoenix_two_stream
  model: {start_from: ["@segmentor_video", "@segmentor_heatmaps"]}
# The paper's terms on the fast solver. With its own, --fitting.model.solver lbfgs, this corpus takes weeks.
fitting:
  config: fitting/smplsign_x_paper
  model: {solver: gauss_newton}
retriever:
  config: retrieval/dictionary
  data: {root: "@takes"}
  model: {views: {body: "${body}"}}
connector:
  config: connector/dictionary
  data: {root: "@takes"}
  model: {body: "${body}"}
text2gloss:
  config: text2gloss/phoenix_mbart
signing: {takes: best, glosses: any}
judge_encoder:
  config: backtranslation/phoenix_encoder
  data: {motion: "@fitting"}
  model: {views: {body: "${body}"}}
judge_decoder:
  config: backtranslation/phoenix_decoder
backtranslation:
  config: backtranslation/phoenix
  data: {motion: "@fitting"}
  model: {recogniser: "@judge_encoder", decoder: "@judge_decoder", views: {body: "${body}"}}
# As in the paper's table of estimators, the real keypoints have a judge that was trained on them.
ceiling_judge:
  config: ${backtranslation.config}
  model: {recogniser: "@segmentor_heatmaps", decoder: "@judge_decoder", views: {source: keypoints, max_turn: 0}}
