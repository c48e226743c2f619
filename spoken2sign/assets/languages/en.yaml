# English. The fields are explained in spoken2sign/text2gloss/language.py.
unsigned: a an the am is are was were be been being 's to of
auxiliaries: do does did
subjects: i you he she we they who
after_numbers: am
negations: not no never none nothing nobody nowhere neither nor
conjunctions: and but because so although though if when while until unless then
question_words: what who whom whose when where why which how
abbreviations: mr mrs ms dr prof st jr sr vs etc
thousands: ","
ordinal: st|nd|rd|th
contractions:
  ^(can'?t|cannot)$: can not
  ^won'?t$: will not
  ^shan't$: shall not
  ^ain'?t$: is not
  ^(do|does|did|is|are|was|were|has|have|had|could|should|would|must)nt$: \1 not
  ^let's$: let us
  ^im$: I am
  ^gonna$: will
  ^wanna$: want to
  n't$: " not"
  "'m$": " am"
  "'re$": " are"
  "'ve$": " have"
  "'ll$": " will"
  "'d$": " would"
  "'s$": " 's"
also:
  i: me
  me: i
  mine: my
  yours: your
  ours: our
  theirs: their
  okay: ok
  ok: okay
  hi: hello
  bye: goodbye
  thanks: thank you
  mom: mother
  mum: mother, mom
  dad: father
  felt: feel
  do not: don't
  does not: don't
  did not: don't
  can not: can't, cannot
  could not: can't, cannot
  will not: won't
# A comparison would lose its meaning in the plain form.
uninflected: better best worse worst more most less least
symbols:
  "-": minus
  +: plus
  "=": equal
  ×: times
  "%": percent
  °: degree
  ℃: degree C
  ℉: degree F
  "&": and
  "@": at
  "#": number
  $: dollar
  €: euro
  £: pound
  ¢: cent
  <: less than
  ">": more than
  ½: half
  ²: squared
between_digits: {.: point, /: slash, ",": ""}
