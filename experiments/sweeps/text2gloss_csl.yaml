# For `wandb sweep` or `spoken2sign sweep`. The corpus is read from below $SPOKEN2SIGN_DATA.
program: spoken2sign
command: [spoken2sign, fit, --config, text2gloss/csl_small, "${args}"]
method: bayes
run_cap: 20
metric: {name: val/bleu4, goal: maximize}
parameters:
  model.optimisation.lr: {distribution: log_uniform_values, min: 1.0e-3, max: 1.0e-2}
  model.backbone.dropout: {min: 0.05, max: 0.3}
  model.noise.words: {min: 0.0, max: 0.25}
  model.consistency: {values: [0.0, 1.0, 2.0]}
