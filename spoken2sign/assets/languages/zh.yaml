# Chinese. The fields are explained in spoken2sign/text2gloss/language.py.
unsigned: 的 了 着 吗 呢 吧 啊 呀
negations: 不 没 没有 别
question_words: 什么 谁 哪 哪里 哪儿 为什么 怎么 多少 几
thousands: ","
digits: 零一二三四五六七八九十
also:
  两: 二, 2
  没: 没有
  您: 你
symbols: {"-": 负, +: 加, "=": 等于, "%": 百分之, °: 度, ℃: 度, "&": 和, ¥: 元, ￥: 元}
between_digits: {.: 点, ",": ""}
