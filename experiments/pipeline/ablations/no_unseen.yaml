# The paper's table 7. Give it as a second --config, after pipeline/phoenix.
paper: {setting: no_unseen}
fitting:
  model: {weights: {unseen: 0.0}}
