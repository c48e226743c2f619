# The paper's table 6. Give it as a second --config, after pipeline/phoenix or pipeline/csl.
paper: {setting: both_views}
judge_encoder:
  model:
    encoder: {streams: [heatmaps, heatmaps]}
    losses: {auxiliary: [0.5, 0.5], distillation: 1.0}
    views: {angles: [0, 60]}
backtranslation:
  model: {views: {angles: [0, 60]}}
