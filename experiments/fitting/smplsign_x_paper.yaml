# The paper's fitter: its terms alone, solved frame by frame with staged L-BFGS. About two seconds a frame.
extends: fitting/smplsign_x
model:
  init_args:
    solver: lbfgs
    weights: {depth: 0.0, space: 0.0, contact: 0.0}
    settings: {seen_confidence: 0.65, gap_seconds: 0.0}
trainer:
  inference_mode: false # L-BFGS needs autograd
