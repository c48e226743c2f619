# French. The fields are explained in spoken2sign/text2gloss/language.py.
unsigned: le la les un une des du de suis es est sommes êtes sont étais était étaient
negations: ne pas non jamais rien aucun aucune ni
question_words: qui quoi quand où pourquoi comment combien quel quelle quels quelles
abbreviations: mme mlle dr etc
ordinal: er|re|e
contractions:
  ^([cdjlmnst]|qu)': '\1e '
  ^au$: à le
  ^aux$: à les
also:
  je: moi
  me: moi, je
  tu: toi
  te: toi, tu
symbols: {"-": moins, +: plus, "=": égal, "%": pour cent, °: degré, "&": et, €: euro, $: dollar, ½: demi}
between_digits: {",": virgule, .: point, /: sur}
