# Everyday ASL signs. Model-authored; no Deaf signer has reviewed them.
signs:
  # Greetings and manners
  HELLO:
    words: hello, hi, hey
    right:
      - {shape: flat, part: index-tip, at: temple, palm: forward 2 left down, fingers: up 2 left}
      - {move: right 17 forward 10, palm: forward, fingers: up}
    face: smile 0.5
  GOODBYE:
    words: goodbye, bye, good bye, bye bye
    right:
      - {shape: open-B, at: spelling, move: up 4, palm: forward, fingers: up}
      - {shape: bent}
    repeat: 2
    speed: 1.4
    face: smile 0.5
  THANK-YOU:
    words: thank you, thanks, thank
    right:
      - {shape: open-B, part: middle-pad, at: chin, move: up 1, palm: back, fingers: up 3 left}
      - {move: forward 26 down 12, arc: up 2 forward 2, palm: up back, fingers: forward 2 up 2 left}
    face: smile 0.5
  PLEASE:
    words: please
    right: {shape: open-B, at: chest, palm: back, fingers: left 6 up 2 back}
    circle: [up 4, left 4]
    repeat: 2
  SORRY:
    words: sorry, apologize, apologise
    right: {shape: A, at: chest, palm: back, fingers: left 3 up}
    circle: [up 4, left 4]
    repeat: 2
    face: brows_up 0.3 corners_down 0.5
  WELCOME:
    words: welcome
    right:
      - {shape: open-B, at: side, move: right 14 forward 8 up 6, palm: up 2 left, fingers: forward 2 right}
      - {at: centre, move: down 8 back 6, arc: forward 5, palm: up, fingers: left forward}
    face: smile 0.5
  EXCUSE:
    words: excuse, excuse me, pardon
    left: {shape: open-B, at: centre, move: down 3 left 4, palm: up 2 right, fingers: forward 3 right up}
    right:
      - {shape: bent, part: middle-tip, at: left palm, palm: down left, fingers: forward 2 left up}
      - {at: left middle-pad}
    repeat: 2
  NICE:
    words: nice, clean
    left: {shape: open-B, at: centre, move: down 5 left 3, palm: up, fingers: forward right}
    right:
      - {shape: flat, at: left heel, palm: down, fingers: forward left}
      - {at: left middle-pad}
    speed: 0.7
  MEET:
    words: meet
    left: mirror
    right:
      - {shape: 1, at: centre, move: right 20 up 2, palm: left, fingers: up 2 forward}
      - {at: centre, move: up 2}
  FINE:
    words: fine
    right:
      - {shape: 5, part: thumb-tip, at: chest, move: forward 5 up 3, palm: left down, fingers: up 2 left 2 forward}
      - {at: chest, move: up 3}
    repeat: 2
  GOOD:
    words: good
    right:
      - {shape: flat, part: middle-pad, at: chin, move: up 1, palm: back, fingers: up 2 left}
      - {part: palm, at: centre, move: right 4, arc: forward 4, palm: up 2 back, fingers: forward 2 left 2 up}
    hold: 0.16
  BAD:
    words: bad
    right:
      - {shape: open-B, part: middle-pad, at: chin, move: up 1, palm: back, fingers: up 3 left}
      - {part: palm, at: centre, move: right 6 up 4, arc: forward 4, palm: down, fingers: forward left}
    hold: 0.16
    face: corners_down 0.5
  YES:
    words: yes, yeah
    right:
      - {shape: S, part: wrist, at: side, move: up 4 back 6, palm: forward, fingers: up}
      - {palm: down 3 forward, fingers: forward 3 up}
    repeat: 2
    speed: 1.3
  NO:
    words: no, nope
    right:
      - {shape: open-N, at: spelling, move: down 4, palm: forward 3 left, fingers: up}
      - {shape: closed-N}
    repeat: 2
    speed: 1.3
  NOT:
    words: not
    right:
      - {shape: open-A, part: thumb-tip, at: under-chin, palm: left 2 down, fingers: up 2 forward 2 left}
      - {move: forward 20 down 6, palm: left 3 back, fingers: up forward 2 left}

  # Pronouns and pointing
  ME:
    words: i, me
    right:
      - {shape: bent-1, part: index-tip, at: chest, move: forward 6 up 4, palm: back 2 right, fingers: left 3 back up}
      - {at: chest, move: up 4}
    hold: 0.16
  MY:
    words: my, mine
    right:
      - {shape: open-B, at: chest, move: forward 8 up 2, palm: back, fingers: left 6 up 3 back}
      - {at: chest, move: up 2}
    hold: 0.16
  YOU:
    words: you
    right:
      - {shape: 1, at: centre, move: right 7 up 5 back 6, palm: left down, fingers: forward 2 up}
      - {move: forward 10, fingers: forward 5 up}
    hold: 0.16
  YOUR:
    words: your, yours
    right:
      - {shape: flat, at: centre, move: right 7 up 4 back 4, palm: forward 2 left, fingers: up 4 left forward}
      - {move: forward 13}
    hold: 0.16
  WE:
    words: we, us
    right:
      - {shape: bent-1, part: index-tip, at: chest-side, move: up 7, palm: back 2 right down, fingers: up 2 left 2 back}
      - {at: other-chest-side, move: up 7, arc: forward 8}
    speed: 0.8
  OUR:
    words: our, ours
    right:
      - {shape: flat, part: thumb, at: chest-side, move: up 5 right 2, palm: left 2 down forward, fingers: up 3 left}
      - {part: pinky-edge, at: other-chest-side, move: up 3, arc: forward 10, palm: right back, fingers: up 2 left}
  HE-SHE-IT:
    words: he, she, it, him, her
    right:
      - {shape: 1, at: centre, move: right 6 up 4 back 5, palm: down left back, fingers: forward 2 left 2 up}
      - {move: left 7 forward 7, fingers: forward 3 left 3 up}
    hold: 0.16
  HIS-HERS-ITS:
    words: his, hers, its
    right:
      - {shape: flat, at: centre, move: right 6 up 5 back 5, palm: forward left, fingers: up 4 forward left}
      - {move: left 9 forward 9}
    hold: 0.16
  THEY:
    words: they, them
    right:
      - {shape: 1, at: centre, move: up 4 right 3 forward 2, palm: down left, fingers: forward 4 up left}
      - {move: right 22, arc: forward 3, fingers: forward 4 right 2 up}
  THEIR:
    words: their, theirs
    right:
      - {shape: flat, at: centre, move: up 4 right 4, palm: forward 3 left, fingers: up 4 forward}
      - {move: right 22, arc: forward 3, palm: forward}
  THIS:
    words: this
    left: {shape: open-B, at: centre, move: down 9 left 2, palm: up, fingers: forward right}
    right:
      - {shape: bent-1, part: index-tip, at: left palm, move: up 7, palm: down, fingers: forward 2 left 2 down}
      - {at: left palm}
    hold: 0.16
  THAT:
    words: that
    right:
      - {shape: Y, at: centre, move: up 11 right 7 back 5, palm: forward left, fingers: up}
      - {move: down 10 forward 7 left 5, palm: down, fingers: forward left}
    hold: 0.16
  THERE:
    words: there
    right:
      - {shape: 1, at: centre, move: up 7 right 5 back 7, palm: left down, fingers: up 2 forward left}
      - {move: forward 14 left 12 up 4, arc: up 3, palm: down 2 left back, fingers: forward 2 left 2 up}
    hold: 0.16

  # Questions
  WHAT:
    words: what
    left: {shape: open-B, at: centre, move: left 6 up 2, palm: back 2 right up, fingers: right 2 forward up}
    right:
      - {shape: 1, part: index-tip, at: left index, from: back 2 right up, palm: down back, fingers: left forward}
      - {at: left pinky, from: back 2 right up, palm: down back, fingers: left 2 forward 2 down}
      - {move: down 5, fingers: left forward down}
    hold: 0.12
  WHERE:
    words: where
    right:
      - {shape: 1, part: wrist, at: spelling, move: down 8 left 2, palm: forward, fingers: up 4 left}
      - {move: right 3, fingers: up 4 right}
    repeat: 3
    speed: 1.6
  WHO:
    words: who, whom
    right:
      - {shape: L, part: thumb-tip, at: chin, palm: left down, fingers: up 2 left forward}
      - {shape: bent-L}
    repeat: 2
    speed: 1.3
    face: pucker 0.5
  WHY:
    words: why
    right:
      - {shape: open-B, part: middle-pad, at: temple, move: up 1, palm: back 3 down, fingers: up 2 left back}
      - {shape: Y, move: forward 10 down 7 right 11, palm: back, fingers: up 4 left}
    hold: 0.16
  WHEN:
    words: when
    left: {shape: 1, at: centre, move: left 8 down 4, palm: right back 2, fingers: up 2 forward right 2}
    right:
      - {shape: 1, part: index-tip, at: left index-tip, from: right up, palm: down, fingers: left 2 forward}
      - {move: up 4 right 4, arc: forward 4}
      - {at: left index-tip, from: right up, arc: back 4}
    hold: 0.16
  HOW:
    words: how
    left: mirror
    right:
      - {shape: bent, part: middle-knuckle, at: centre, move: down 2 back 2, palm: down back, fingers: left 3 forward up}
      - {at: centre, move: forward 3, palm: up 3 back, fingers: left forward}
    speed: 0.8
  WHICH:
    words: which
    left: alternate
    right:
      - {shape: open-A, at: centre, move: right 9 up 5, palm: left back, fingers: forward 2 left}
      - {move: down 9}
    repeat: 2

  # People
  NAME:
    words: name
    left: {shape: U, at: centre, move: left 6 down 3, palm: right back, fingers: forward right}
    right:
      - {shape: U, part: middle, at: left index, from: up, move: up 4, palm: left back, fingers: forward left}
      - {at: left index, from: up}
    repeat: 2
  MOTHER:
    words: mother, mom, mum, mommy
    right:
      - {shape: 5, part: thumb-tip, at: chin, move: forward 4 right 1, palm: left forward, fingers: up 4 forward}
      - {at: chin, move: right 1}
    repeat: 2
  FATHER:
    words: father, dad, daddy
    right:
      - {shape: 5, part: thumb-tip, at: forehead, move: forward 4 right 3, palm: left forward 2, fingers: up}
      - {at: forehead, move: right 3}
    repeat: 2
  GRANDMOTHER:
    words: grandmother, grandma
    right:
      - {shape: 5, part: thumb-tip, at: chin, move: right 1, palm: left forward, fingers: up 4 forward}
      - {move: forward 8 right 3, arc: up 3}
      - {move: forward 8 right 3, arc: up 3}
  GRANDFATHER:
    words: grandfather, grandpa
    right:
      - {shape: 5, part: thumb-tip, at: forehead, move: right 3, palm: left forward 2, fingers: up}
      - {move: forward 8 right 3 down 3, arc: up 3}
      - {move: forward 8 right 3 down 3, arc: up 3}
  SISTER:
    words: sister
    left: {shape: 1, at: centre, move: left 3 down 6, palm: right back, fingers: forward right}
    right:
      - {shape: L, part: thumb-tip, at: jaw, palm: left down, fingers: up forward left}
      - {shape: 1, part: pinky-edge, at: left index-edge, from: up, arc: forward 3, palm: left back, fingers: forward left}
    hold: 0.16
  BROTHER:
    words: brother
    left: {shape: 1, at: centre, move: left 3 down 6, palm: right back, fingers: forward right}
    right:
      - {shape: L, part: thumb-tip, at: temple, palm: left forward down, fingers: up 2 left}
      - {shape: 1, part: pinky-edge, at: left index-edge, from: up, arc: forward 5, palm: left back, fingers: forward left}
    hold: 0.16
  FAMILY:
    words: family
    left: mirror
    right:
      - {shape: F, part: index-tip, at: centre, move: up 6 back 3, palm: forward 2 left, fingers: up 2 forward}
      - {part: palm, at: centre, move: right 13 up 3 forward 3, palm: left, fingers: up forward}
      - {at: centre, move: up 3 forward 8, arc: right 2 forward 2, palm: back, fingers: up 2 left}
    speed: 1.3
  BOY:
    words: boy
    right:
      - {shape: flat-C, part: index-edge, at: forehead, move: right 6 forward 2, palm: left 2 forward down 2, fingers: up left}
      - {shape: flat-O, move: forward 2}
    repeat: 2
    speed: 1.3
  GIRL:
    words: girl
    right:
      - {shape: A, part: thumb-pad, at: cheek, move: back 2 right 1, palm: left, fingers: up}
      - {at: jaw}
    repeat: 2
  CHILD:
    words: child, kid
    right:
      - {shape: open-B, at: side, move: down 3 right 2, palm: down, fingers: forward 5 up}
      - {move: down 7, fingers: forward}
    repeat: 2
  PEOPLE:
    words: people
    left: alternate
    right: {shape: K, at: side, palm: down forward, fingers: forward up}
    circle: [up 5, forward 5]
    repeat: 2
  TEACHER:
    words: teacher
    left: mirror
    right:
      - {shape: flat-O, at: spelling, move: up 14 back 5 left 3, palm: forward 2 left, fingers: up}
      - {move: forward 10 down 2}
      - {shape: flat, at: side, move: up 8 left 2, palm: left, fingers: forward up}
      - {move: down 17, fingers: forward 3 up}
    speed: 1.3
  DEAF:
    words: deaf
    right:
      - {shape: 1, part: index-tip, at: ear, move: forward 3 down 1, palm: down 2 left forward, fingers: up 2 left back}
      - {at: jaw, move: up 1, arc: right 3 forward 2, palm: down back, fingers: up left}
    speed: 0.8
    hold: 0.16
  HEARING:
    words: hearing
    right: {shape: 1, part: index, at: chin, move: forward 4 right 2, palm: down back, fingers: left 3 up}
    circle: [up 2, forward 2]
    repeat: 2

  # Time
  NOW:
    words: now
    left: mirror
    right:
      - {shape: Y, at: side, move: up 2 back 3, palm: up back 2, fingers: forward 2 up 4 left}
      - {move: down 11, palm: up back, fingers: forward 3 up 2 left}
    hold: 0.16
  TODAY:
    words: today
    left: mirror
    right:
      - {shape: Y, at: side, move: back 3, palm: up back 2, fingers: forward 2 up 4 left}
      - {move: down 7, palm: up back, fingers: forward 3 up 2 left}
    repeat: 2
  TOMORROW:
    words: tomorrow
    right:
      - {shape: open-A, part: thumb-pad, at: cheek, move: down 2 right 2 back 2, palm: left 3 forward, fingers: up 2 forward}
      - {move: forward 19 down 1, arc: up 3, palm: left 3 back, fingers: forward 2 up left}
    hold: 0.16
  YESTERDAY:
    words: yesterday
    right:
      - {shape: open-A, part: thumb-tip, at: jaw, palm: forward down left, fingers: up forward left}
      - {at: ear, move: forward 4 down 2, arc: right 3 forward 1}
    speed: 0.8
    hold: 0.16
  MORNING:
    words: morning
    left:
      - {shape: flat, at: centre, move: right 10 down 6.5 back 10, palm: back 2 down, fingers: right 4 up}
      - {move: up 3.5 left 1}
    right:
      - {shape: flat, at: side, move: right 3 down 1 forward 16, palm: up, fingers: forward 4 up}
      - {move: up 19 back 12, arc: forward 3, palm: back 3 up, fingers: up 3 forward}
    hold: 0.16
  DAY:
    words: day
    left:
      - {shape: flat, at: centre, move: right 12 down 14.2 back 6, palm: down, fingers: right}
      - {move: down 2.2}
    right:
      - {shape: 1, at: spelling, move: up 5 left 9 forward 2, palm: left, fingers: up}
      - {at: centre, move: left 13 up 4, arc: up 3 left 4, palm: down, fingers: left 3 up}
    hold: 0.16
  NIGHT:
    words: night, evening
    left: {shape: flat, at: centre, move: down 7 left 4 back 1, palm: down, fingers: right 5 forward 2}
    right:
      - {shape: bent, at: left back, move: up 5 forward 0.5, palm: down, fingers: forward 3 left 2}
      - {at: left back, move: forward 0.5}
    repeat: 2
  WEEK:
    words: week
    left: {shape: open-B, at: centre, move: left 3 down 5, palm: up, fingers: right forward}
    right:
      - {shape: 1, part: middle, at: left heel, palm: down, fingers: forward 3 left 2}
      - {at: left middle-pad}
    speed: 0.7
  MONTH:
    words: month
    left: {shape: 1, at: centre, move: left 4, palm: right forward, fingers: up 3 forward}
    right:
      - {shape: 1, part: index, at: left index-tip, from: back, palm: back, fingers: left}
      - {at: left index-knuckle, from: back}
    speed: 0.7
  YEAR:
    words: year
    left: {shape: S, at: centre, move: left 2 down 3 forward 3, palm: right back, fingers: right forward}
    right:
      - {shape: S, part: pinky-edge, at: left index-edge, from: up, palm: left back, fingers: left forward}
      - {move: down 19, arc: forward 14}
      - {at: left index-edge, from: up, arc: back 11 right 12 up 2}
    speed: 1.4
    hold: 0.16
  TIME:
    words: time
    left: {shape: S, at: centre, move: down 6 right 1, palm: down, fingers: right 2 forward}
    right:
      - {shape: bent-1, part: index-tip, at: left wrist, move: up 4 right 2 forward 1, palm: down 3 forward, fingers: left 3 forward up}
      - {at: left wrist, move: right 2 forward 1}
    repeat: 2
  LATER:
    words: later
    right:
      - {shape: L, at: spelling, move: up 8 back 3, palm: left, fingers: up}
      - {move: forward 12 down 4, fingers: forward 3 up 2}
    hold: 0.16
  WILL:
    words: will, future
    right:
      - {shape: flat, at: cheek, move: right 5 forward 2 down 5, palm: left, fingers: up}
      - {move: forward 22 down 2, arc: up 3, fingers: up 3 forward 2}
  AGAIN:
    words: again, repeat
    left: {shape: open-B, at: centre, move: left 5 down 4, palm: up 2 right, fingers: forward 3 right}
    right:
      - {shape: bent, at: centre, move: right 16, palm: up left, fingers: forward}
      - {part: middle-tip, at: left palm, arc: up 6, palm: down 2 left, fingers: forward 2 left 2 up}
    hold: 0.16
  FINISH:
    words: finish, done
    left: mirror
    right:
      - {shape: 5, at: side, move: up 6 back 2 left 2, palm: back, fingers: up 3 left}
      - {move: right 7 forward 3 down 2, palm: forward 2 down, fingers: up 2 forward}
    hold: 0.16

  # Verbs
  WANT:
    words: want
    left: mirror
    right:
      - {shape: curved-5, at: side, move: down 3 forward 9, palm: up 3 back, fingers: forward 3 up}
      - {shape: claw, move: back 13}
    hold: 0.16
  NEED:
    words: need
    right:
      - {shape: X, part: wrist, at: side, move: back 5, palm: forward, fingers: up}
      - {move: down 3, palm: down 2 forward, fingers: forward 2 up}
    repeat: 2
    speed: 1.3
  LOVE:
    words: love
    left:
      - {shape: S, at: chest, move: forward 6 up 3 right 5, palm: back, fingers: right up}
      - {at: chest, move: up 3 right 5}
    right:
      - {shape: S, part: heel, at: left wrist, move: forward 3 up 2, palm: back, fingers: left up}
      - {at: left wrist, move: up 2}
    hold: 0.25
  HAVE:
    words: have
    left: mirror
    right:
      - {shape: bent, part: middle-tip, at: chest-side, move: forward 8 up 2 left 2, palm: back, fingers: left 2 up}
      - {at: chest-side, move: up 2 left 2}
    hold: 0.16
  KNOW:
    words: know
    right:
      - {shape: curved, part: middle-tip, at: temple, move: right 3 forward 3, palm: back left down, fingers: up 2 left}
      - {at: temple}
    repeat: 2
  THINK:
    words: think
    right:
      - {shape: bent-1, part: index-tip, at: temple, move: right 4 forward 5 down 1, palm: back 2 left, fingers: up 3 left}
      - {at: temple, move: down 1}
    hold: 0.2
  UNDERSTAND:
    words: understand
    right:
      - {shape: hook, part: index-knuckle, at: temple, move: right 3 forward 3 down 3, palm: back, fingers: up 3 left}
      - {shape: 1}
    hold: 0.2
  SEE:
    words: see
    right:
      - {shape: V, part: middle-tip, at: eye, palm: back, fingers: up 4 left}
      - {move: forward 20 down 7 left 2, palm: back 3 up, fingers: up 4 left forward}
  GO:
    words: go
    left:
      - {shape: 1, at: side, move: up 13 back 5, palm: forward right, fingers: up}
      - {move: forward 12 left 8, arc: up 3, palm: forward down right, fingers: up 2 forward 2 left}
    right:
      - {shape: 1, at: centre, move: right 7 up 3 back 7, palm: forward left, fingers: up}
      - {move: forward 12 left 9, arc: up 3, palm: down 2 left, fingers: forward 2 left 2 up}
    hold: 0.16
  COME:
    words: come
    left: mirror
    right:
      - {shape: 1, at: centre, move: right 13 forward 10, palm: up, fingers: forward}
      - {shape: bent-1, move: back 15 up 7 left 3, arc: up 3, palm: back 2 up, fingers: up 3 forward left}
  EAT:
    words: eat, food
    right:
      - {shape: flat-O, part: middle-tip, at: mouth, move: forward 5 down 2, palm: back 2 up, fingers: up 2 left forward}
      - {at: mouth}
    repeat: 2
  DRINK:
    words: drink
    right:
      - {shape: C, part: thumb-tip, at: chin, move: forward 3, palm: left 2 back, fingers: forward 2 up 2 left}
      - {at: mouth, palm: left 2 down, fingers: up 3 forward left}
    speed: 0.8
    hold: 0.16
  HELP:
    words: help
    left:
      - {shape: open-B, at: centre, move: down 12, palm: up, fingers: right forward}
      - {move: up 10}
    right:
      - {shape: open-A, part: pinky-edge, at: left palm, palm: left back, fingers: left forward}
      - {at: left palm}
    speed: 0.8
    hold: 0.16
  LEARN:
    words: learn
    left: {shape: open-B, at: centre, move: down 7 left 2, palm: up, fingers: forward right}
    right:
      - {shape: curved-5, part: middle-tip, at: left palm, palm: down, fingers: left 2 forward down}
      - {shape: flat-O, part: index-knuckle, at: forehead, move: right 4 forward 3, arc: forward 4, palm: down 2 left, fingers: up left 2 back}
  WORK:
    words: work, job
    left: {shape: S, at: centre, move: down 6 left 2, palm: down 3 forward, fingers: right 3 forward 2 up}
    right:
      - {shape: S, part: heel, at: left back, from: up, move: up 5 right 1, palm: down 2 forward, fingers: forward 2 left 2 up}
      - {at: left back, from: up, move: right 1}
    repeat: 2
  SIGN:
    words: sign, signing
    left: alternate
    right: {shape: 1, at: centre, move: right 17 up 2, palm: down 2 back, fingers: left 3 up forward}
    circle: [up 8, back 6]
    repeat: 2
  CAN:
    words: can, could, able
    left: mirror
    right:
      - {shape: S, at: side, move: left 2, palm: forward down, fingers: up forward}
      - {move: down 14, palm: down, fingers: forward}
    hold: 0.16
  BUY:
    words: buy, purchase
    left: {shape: open-B, at: centre, move: down 4 left 6 back 2, palm: up 2 right, fingers: forward 3 right}
    right:
      - {shape: flat-O, part: middle, at: left palm, palm: up left back, fingers: forward 3 left}
      - {move: forward 12 right 6, arc: up 3}
    hold: 0.25
  LIVE:
    words: live, life
    left: mirror
    right:
      - {shape: L, at: chest-side, move: down 11 right 5 forward 1, palm: back, fingers: left 5 up}
      - {at: chest-side, move: up 3 right 5 forward 1, fingers: left 2 up}
    speed: 0.8
  SLEEP:
    words: sleep, asleep
    right:
      - {shape: curved-5, at: nose, move: forward 5 down 5 right 2, palm: back, fingers: up 3 left}
      - {shape: flat-O, move: down 15 forward 3}
    speed: 0.7
    hold: 0.16
    face: lids_closed 0.7
  PLAY:
    words: play
    left: mirror
    right:
      - {shape: Y, at: centre, move: right 14 down 3, palm: left up back, fingers: forward left}
      - {palm: left 2 down back}
    repeat: 2
    speed: 1.2
  READ:
    words: read
    left: {shape: open-B, at: centre, move: left 5 forward 7, palm: right back, fingers: up forward 2 right 2}
    right:
      - {shape: V, part: middle-tip, at: left index, from: back right, palm: down, fingers: left 2 forward up}
      - {at: left pinky, from: back right, move: down 1, fingers: left 2 forward}
    repeat: 2
  WRITE:
    words: write
    left: {shape: open-B, at: centre, move: down 1 left 3 forward 3, palm: up 2 right, fingers: forward 3 right up}
    right:
      - {shape: pinch, part: index-tip, at: left heel, move: forward 1, palm: down left 2, fingers: forward 2 left up}
      - {at: left middle-pad, move: back 2}
    repeat: 2
  STOP:
    words: stop
    left: {shape: open-B, at: centre, move: down 7 left 2, palm: up, fingers: forward right}
    right:
      - {shape: open-B, part: pinky-edge, at: left palm, move: up 11 right 4, palm: left 2 back, fingers: forward 2 left up 2}
      - {at: left palm, fingers: forward 2 left}
    speed: 1.4
    hold: 0.2
  FEEL:
    words: feel
    right:
      - {shape: open-8, part: middle-tip, at: chest, move: down 3 right 3, palm: back, fingers: left 2 up}
      - {at: chest, move: up 6 right 3}
    repeat: 2
  TELL:
    words: tell
    right:
      - {shape: 1, part: index-pad, at: chin, palm: back, fingers: up 2 left}
      - {move: forward 22 down 11, arc: forward 3, palm: up back, fingers: forward up left}
    hold: 0.16
  MAKE:
    words: make
    left:
      - {shape: S, at: centre, move: down 5 left 1, palm: back 2 right, fingers: right 2 forward}
      - {palm: right 2 back, fingers: forward 2 right}
    right:
      - {shape: S, part: pinky-edge, at: left index-edge, from: up, palm: back 2 left, fingers: left 2 forward}
      - {at: left index-edge, from: up, palm: left 2 back, fingers: forward 2 left}
    repeat: 2

  # Feelings and qualities
  HAPPY:
    words: happy, glad
    left: mirror
    right: {shape: open-B, at: chest-side, move: right 7 forward 3, palm: back, fingers: left 2 up}
    circle: [down 6, back 3]
    repeat: 2
    face: smile
  SAD:
    words: sad
    left: mirror
    right:
      - {shape: curved-5, at: eye, from: forward, move: forward 7 right 6 down 9, palm: back, fingers: up 2 left}
      - {move: down 16}
    speed: 0.7
    hold: 0.16
    face: corners_down brows_up 0.3
  TIRED:
    words: tired
    left: mirror
    right:
      - {shape: bent, part: middle-tip, at: chest-side, move: up 3 left 2, palm: back, fingers: left up}
      - {at: chest-side, move: up 1 left 2, palm: back 2 up, fingers: left}
    speed: 0.5
    hold: 0.16
    face: lids_closed 0.4 corners_down 0.5
  HUNGRY:
    words: hungry
    right:
      - {shape: C, at: chest, move: up 2, palm: back 3 up, fingers: left 3 up}
      - {at: stomach, move: up 6, fingers: left}
    speed: 0.8
  SAME:
    words: same
    right:
      - {shape: Y, at: centre, move: right 6 up 2, palm: down forward, fingers: forward up}
      - {move: right 11}
    repeat: 2
  MORE:
    words: more
    left: mirror
    right:
      - {shape: flat-O, part: middle-tip, at: centre, move: right 5 up 5, palm: left 2 down, fingers: forward 2 left up 3}
      - {at: centre, move: up 5}
    repeat: 2

  # Things and places
  HOME:
    words: home
    right:
      - {shape: flat-O, part: middle-tip, at: jaw, palm: left back, fingers: up}
      - {at: cheek, move: back 2 up 2 right 1, arc: right 2 forward 2}
    speed: 0.7
    hold: 0.16
  HOUSE:
    words: house
    left: mirror
    right:
      - {shape: flat, part: middle-tip, at: centre, move: up 27 forward 3, palm: left down, fingers: up 2 left 2 forward}
      - {move: right 16 down 12 forward 4, palm: left, fingers: up 2 forward}
      - {move: down 16 forward 3, fingers: up forward}
  WORLD:
    words: world
    left: {shape: W, at: centre, move: left 7 down 3 forward 3, palm: right back, fingers: right forward}
    right:
      - {shape: W, part: ring, at: left index, from: up, palm: left back, fingers: left forward}
      - {move: forward 11 right 4 down 8, arc: up 5 forward 3}
      - {move: back 11 right 2 down 11, arc: forward 3 down 4}
      - {at: left index, from: up, arc: back 6 right 15 up 3}
    speed: 1.6
    hold: 0.16
  SCHOOL:
    words: school
    left: {shape: open-B, at: centre, move: down 3 left 2, palm: up 2 right back, fingers: forward 2 right up}
    right:
      - {shape: open-B, at: left palm, move: up 5 right 3, palm: down 2 left forward, fingers: forward left up}
      - {at: left palm}
    repeat: 2
  WATER:
    words: water
    right:
      - {shape: W, part: index-tip, at: chin, move: forward 4 up 1, palm: left 3 forward down, fingers: up 3 left}
      - {at: chin, move: up 1}
    repeat: 2
  APPLE:
    words: apple
    right:
      - {shape: hook, part: index, at: cheek, move: down 2, palm: forward down 2, fingers: up left 3}
      - {at: cheek, move: down 2, palm: down 2 back}
    repeat: 2
  COFFEE:
    words: coffee
    left: {shape: S, at: centre, move: left 2 down 6, palm: right back, fingers: right forward}
    right: {shape: S, part: pinky-edge, at: left index-edge, from: up, palm: left back, fingers: left forward}
    circle: [forward 2.5, left 2.5]
    repeat: 2
  BATHROOM:
    words: bathroom, toilet, restroom
    right:
      - {shape: T, at: spelling, move: left 3 down 3, palm: forward, fingers: up 6 left}
      - {move: right 6, fingers: up 6 right}
    repeat: 3
    speed: 1.5
  CAT:
    words: cat
    right:
      - {shape: open-F, part: index-tip, at: cheek, move: down 1 right 1 forward 1, palm: left forward, fingers: up}
      - {shape: F, move: right 9}
    repeat: 2
  LANGUAGE:
    words: language
    left: mirror
    right:
      - {shape: L, part: thumb-tip, at: centre, palm: down forward 2, fingers: forward up 2}
      - {move: right 16}
    speed: 0.7

  # Joining words
  AND:
    words: and
    right:
      - {shape: curved-5, at: centre, move: up 3 left 2, palm: left back, fingers: forward left}
      - {shape: flat-O, move: right 20}
  BUT:
    words: but
    left: mirror
    right:
      - {shape: 1, part: index-tip, at: centre, move: up 9, palm: down forward left, fingers: up 2 left forward}
      - {move: right 14 up 2, palm: forward left, fingers: up 3 forward}
    hold: 0.16
  WITH:
    words: with
    left: mirror
    right:
      - {shape: A, at: centre, move: right 15 up 1, palm: left, fingers: forward up}
      - {at: centre, move: up 1}
    hold: 0.16
  FOR:
    words: for
    right:
      - {shape: 1, part: index-tip, at: temple, palm: back 2 down left, fingers: up 2 left back}
      - {move: forward 22 right 5, palm: forward down, fingers: up forward}
