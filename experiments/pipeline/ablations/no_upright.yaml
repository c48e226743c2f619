# The paper's table 7. Give it as a second --config, after pipeline/phoenix.
paper: {setting: no_upright}
fitting:
  model: {weights: {upright: 0.0}}
