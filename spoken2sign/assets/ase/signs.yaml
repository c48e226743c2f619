# Everyday ASL signs. Model-authored; no Deaf signer has reviewed them.
signs:
  HELLO:
    words: hello, hi, hey
    right:
      - {shape: flat, part: index-tip, at: temple, palm: forward 2 left down, fingers: up 2 left}
      - {move: right 17 forward 10, palm: forward, fingers: up}
  THANK-YOU:
    words: thank you, thanks, thank
    right:
      - {shape: open-B, part: middle-pad, at: chin, move: up 1, palm: back, fingers: up 3 left}
      - {move: forward 26 down 12, arc: up 2 forward 2, palm: up back, fingers: forward 2 up 2 left}
    face: smile 0.5
  PLEASE:
    words: please
    right: {shape: open-B, at: chest, palm: back, fingers: left 3 up}
    circle: [up 4, left 4]
    repeat: 2
  ME:
    words: i, me
    right:
      - {shape: bent-1, part: index-tip, at: chest, move: forward 6, palm: back 2 right, fingers: left 2 back}
      - {at: chest}
  MY:
    words: my, mine
    right:
      - {shape: open-B, at: chest, move: forward 8, palm: back, fingers: left 3 up}
      - {at: chest}
  YOU:
    words: you
    right:
      - {shape: 1, at: centre, move: right 8 up 8 back 6, palm: left down, fingers: forward 2 up}
      - {move: forward 10, fingers: forward 5 up}
  NAME:
    words: name
    left: {shape: U, at: centre, move: left 6, palm: right back, fingers: forward right}
    right:
      - {shape: U, part: middle, at: left index, from: up, move: up 4, palm: left back, fingers: forward left}
      - {at: left index, from: up}
    repeat: 2
