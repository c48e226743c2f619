# The paper's table 6. Give it as a second --config, after pipeline/phoenix or pipeline/csl.
paper: {setting: side}
judge_encoder:
  model: {views: {angles: [60]}}
backtranslation:
  model: {views: {angles: [60]}}
