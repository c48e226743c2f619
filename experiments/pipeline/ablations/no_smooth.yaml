# The paper's table 7. Give it as a second --config, after pipeline/phoenix.
paper: {setting: no_smooth}
fitting:
  model: {weights: {smooth: 0.0}}
