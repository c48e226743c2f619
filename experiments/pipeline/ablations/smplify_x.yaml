# The paper's table 2. Give it as a second --config, after pipeline/phoenix or pipeline/csl.
paper: {setting: smplify_x}
fitting:
  config: fitting/smplify_x
