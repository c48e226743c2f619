"""Cuts Noto Sans CJK down to the characters in everyday use, for captions.

pip install fonttools && python scripts/make_font.py /usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

OUTPUT = Path(__file__).parents[1] / "spoken2sign/assets/fonts/NotoSansCJK-subset.otf"
SIMPLIFIED_CHINESE_FACE = 2
# First bytes of the common characters in each national standard.
LEADS = {"gb2312": (0xA1, 0xF7), "big5": (0xA1, 0xC6), "euc_jp": (0xA1, 0xCF), "euc_kr": (0xB0, 0xC8)}

if __name__ == "__main__":
    text = "".join(map(chr, [*range(0x20, 0x180), *range(0x2010, 0x2030)]))
    for encoding, (first, last) in LEADS.items():
        for lead in range(first, last + 1):
            text += "".join(bytes([lead, trail]).decode(encoding, "ignore") for trail in range(0x40, 0xFF))
    font = TTFont(sys.argv[1], fontNumber=SIMPLIFIED_CHINESE_FACE, recalcTimestamp=False)
    subsetter = subset.Subsetter(
        subset.Options(layout_features=[], hinting=False, name_IDs=["*"], notdef_outline=True)
    )
    subsetter.populate(text=text)
    subsetter.subset(font)
    font.save(OUTPUT)
