# SMPLSign-X with every term, on the Gauss-Newton solver. `estimate` and `dictionary build` use the same.
model:
  class_path: spoken2sign.fitting.module.SMPLSignX
  init_args:
    solver: gauss_newton
    # Factors on each term; 0 switches one off.
    weights:
      joint: 1.0
      depth: 1.0
      face: 1.0
      pose: 1.0
      limits: 1.0
      space: 1.0
      shape: 1.0
      jaw: 1.0
      expression: 1.0
      penetration: 1.0
      contact: 1.0
      unseen: 1.0
      upright: 1.0
      smooth: 1.0
data:
  class_path: spoken2sign.fitting.data.ClipFolder
trainer:
  logger: false
  enable_progress_bar: false # the writer shows its own
  use_distributed_sampler: false # the data module shares the clips out by their frames
  callbacks:
    - class_path: spoken2sign.fitting.writer.MotionWriter
