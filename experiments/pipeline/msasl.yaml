# The paper's table 5 on MS-ASL.
extends: pipeline/wlasl
paper: {corpus: msasl}
data:
  class_path: spoken2sign.datamodules.MsAsl
  root: ???
  estimator: mmpose
recogniser: {config: retrieval/msasl}
recogniser_3d: {config: retrieval/msasl_3d}
