# Plain SMPLify-X: the paper's fitter without its three new terms.
extends: fitting/smplsign_x_paper
model:
  init_args:
    weights: {depth: 0.0, space: 0.0, contact: 0.0, unseen: 0.0, upright: 0.0, smooth: 0.0}
    settings: {seen_confidence: 0.0}
