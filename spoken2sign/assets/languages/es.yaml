# Spanish. The fields are explained in spoken2sign/text2gloss/language.py.
unsigned: el la los las un una unos unas soy eres es somos sois son estoy estás está estamos estáis están de
negations: no nunca jamás nada nadie ningún ninguno ninguna tampoco ni
question_words: qué quién quiénes cuándo dónde adónde cómo cuál cuáles cuánto cuánta cuántos cuántas
abbreviations: sr sra srta dr dra ud uds etc
thousands: .
contractions:
  ^al$: a el
  ^del$: de el
symbols: {"-": menos, +: más, "=": igual, "%": por ciento, °: grado, "&": y, €: euro, ½: medio}
between_digits: {",": coma, .: punto, /: barra}
