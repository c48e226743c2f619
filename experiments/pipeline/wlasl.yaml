# The paper's table 5 on WLASL: isolated recognition with and without 3D keypoint augmentation.
body: null
paper: {corpus: wlasl}
data:
  class_path: spoken2sign.datamodules.Wlasl
  root: ???
  estimator: mmpose
fitting:
  config: fitting/smplsign_x_paper
  model: {solver: gauss_newton}
recogniser:
  config: retrieval/wlasl
  data: {motion: "@fitting"}
  model: {views: {body: "${body}"}}
recogniser_3d:
  config: retrieval/wlasl_3d
  data: {motion: "@fitting"}
  model: {views: {body: "${body}"}}
