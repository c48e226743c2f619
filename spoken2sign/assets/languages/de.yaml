# German. The fields are explained in spoken2sign/text2gloss/language.py.
unsigned: der die das den dem des ein eine einen einem einer eines bin bist ist sind seid war warst waren wart
  gewesen es
negations: nicht nein kein keine keinen keinem keiner keines nie niemals nichts niemand
question_words: was wer wen wem wessen wann wo woher wohin warum wieso weshalb wie welche welcher welches
abbreviations: dr prof hr fr nr bzw ca usw str
months: januar februar märz april mai juni juli august september oktober november dezember
thousands: .
contractions:
  ^im$: in dem
  ^ins$: in das
  ^am$: an dem
  ^beim$: bei dem
  ^vom$: von dem
  ^zum$: zu dem
  ^zur$: zu der
  "'s$": " es"
also:
  kein: nicht
  keine: kein, nicht
  keinen: kein, nicht
  keinem: kein, nicht
  keiner: kein, nicht
  keines: kein, nicht
  niemals: nie
  mich: ich
  mir: ich
  dich: du
  dir: du
  uns: wir
uninflected: besser besten mehr meisten
respelling: {ä: ae, ö: oe, ü: ue}
symbols:
  "-": minus
  +: plus
  "=": gleich
  ×: mal
  "%": Prozent
  °: Grad
  ℃: Grad C
  "&": und
  $: Dollar
  €: Euro
  £: Pfund
  §: Paragraf
  <: weniger als
  ">": mehr als
  ½: halb
between_digits: {",": Komma, .: Punkt, /: Strich}
