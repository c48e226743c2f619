# The ASL manual alphabet. Model-authored; no Deaf signer has reviewed it.
signs:
  fs-A: {right: {shape: A, at: spelling, palm: forward, fingers: up}}
  fs-B: {right: {shape: B, at: spelling, palm: forward, fingers: up}}
  fs-C: {right: {shape: C, at: spelling, palm: left 2 forward, fingers: up}}
  fs-D: {right: {shape: D, at: spelling, palm: left 2 forward, fingers: up}}
  fs-E: {right: {shape: E, at: spelling, palm: forward, fingers: up}}
  fs-F: {right: {shape: F, at: spelling, palm: forward 2 left, fingers: up}}
  fs-G: {right: {shape: G, at: spelling, move: left 4 down 3, palm: back 2 left 2, fingers: left 3 forward 3 up}}
  fs-H: {right: {shape: U, at: spelling, move: left 4 down 3, palm: back 3 left, fingers: left 6 forward 2 up}}
  fs-I: {right: {shape: I, at: spelling, palm: forward, fingers: up}}
  fs-J:
    right:
      - {shape: I, at: spelling, part: pinky-tip, move: up 10 right 3, palm: forward, fingers: up}
      - {move: down 11 left 3 forward 4, palm: left 2 down, fingers: forward 2 up}
      - {move: left 9 up 3, arc: down 2, palm: back 2 left up, fingers: left forward up}
    speed: 1.3
  fs-K: {right: {shape: K, at: spelling, palm: forward, fingers: up}}
  fs-L: {right: {shape: L, at: spelling, palm: forward, fingers: up}}
  fs-M: {right: {shape: M, at: spelling, palm: forward, fingers: up}}
  fs-N: {right: {shape: N, at: spelling, palm: forward, fingers: up}}
  fs-O: {right: {shape: O, at: spelling, palm: left 2 forward, fingers: up}}
  fs-P: {right: {shape: K, at: spelling, move: left 4 down 4 forward 4, palm: down, fingers: left forward}}
  fs-Q: {right: {shape: G, at: spelling, move: left 4 down 6 forward 4, palm: down 2 back, fingers: forward 4 down 2 left}}
  fs-R: {right: {shape: R, at: spelling, palm: forward, fingers: up}}
  fs-S: {right: {shape: S, at: spelling, palm: forward, fingers: up}}
  fs-T: {right: {shape: T, at: spelling, palm: forward, fingers: up}}
  fs-U: {right: {shape: U, at: spelling, palm: forward, fingers: up}}
  fs-V: {right: {shape: V, at: spelling, palm: forward, fingers: up}}
  fs-W: {right: {shape: W, at: spelling, palm: forward, fingers: up}}
  fs-X: {right: {shape: X, at: spelling, palm: left 2 forward, fingers: up}}
  fs-Y: {right: {shape: Y, at: spelling, palm: forward, fingers: up}}
  fs-Z:
    right:
      - {shape: 1, at: spelling, move: left 4 up 4, palm: forward 2 down, fingers: up 2 forward}
      - {move: right 9}
      - {move: left 9 down 9}
      - {move: right 9}
    speed: 1.3
