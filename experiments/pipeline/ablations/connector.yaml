# The paper's table 4. Give it as a second --config, after any pipeline of sentences.
connector_fixed:
  config: connector/dictionary_fixed
  data: {root: "@takes"}
connector_hands_only:
  config: connector/dictionary_hands_only
  data: {root: "@takes"}
  model: {body: "${body}"}
connector_no_distances:
  config: connector/dictionary_no_distances
  data: {root: "@takes"}
  model: {body: "${body}"}
