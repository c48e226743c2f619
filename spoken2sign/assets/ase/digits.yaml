# The ASL digits. Counting, 1 to 5 turn the palm in. Model-authored; no Deaf signer has reviewed them.
signs:
  0: {words: [0, zero], hold: 0.3, right: {shape: O, at: spelling, palm: left 2 forward, fingers: up}}
  1: {words: [1, one], hold: 0.3, right: {shape: 1, at: spelling, palm: back, fingers: up}}
  2: {words: [2, two], hold: 0.3, right: {shape: V, at: spelling, palm: back, fingers: up}}
  3: {words: [3, three], hold: 0.3, right: {shape: 3, at: spelling, palm: back, fingers: up}}
  4: {words: [4, four], hold: 0.3, right: {shape: 4, at: spelling, palm: back, fingers: up}}
  5: {words: [5, five], hold: 0.3, right: {shape: 5, at: spelling, palm: back, fingers: up}}
  6: {words: [6, six], hold: 0.3, right: {shape: 6, at: spelling, palm: forward, fingers: up}}
  7: {words: [7, seven], hold: 0.3, right: {shape: 7, at: spelling, palm: forward, fingers: up}}
  8: {words: [8, eight], hold: 0.3, right: {shape: 8, at: spelling, palm: forward, fingers: up}}
  9: {words: [9, nine], hold: 0.3, right: {shape: F, at: spelling, palm: forward, fingers: up}}
