# The paper's MLP on the DGS recordings.
extends: connector/dgs
model:
  init_args:
    network:
      class_path: spoken2sign.connector.lengths.PoseLength
    smoothing: 0.0
    optimisation: {lr: 3.0e-3, weight_decay: 0.0}
