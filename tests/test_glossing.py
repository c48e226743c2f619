"""In the expected results, `#word` is fingerspelled and `(word)` is skipped."""

import string
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_dictionary import built_in_motion, make_dictionary

from spoken2sign import Connector, InputError, Sentence, Signer
from spoken2sign.text2gloss.glosser import Gloss

WORDS = (
    "thank you, you, my, sister, buy, apple, yesterday, not, me, want, don't want, ICE-CREAM, ice, cream, "
    "fall in love, can, go, will, minus, degree, point, dollar, percent, thousand, first, email, "
    "where, live, a, good, wrong, C++, A/B, $INDEX1, May, may, WAS?, one, three, 0, 2, 4, 5"
)
LETTERS = ", ".join(f"fs-{letter}" for letter in string.ascii_uppercase)


class Cut(Connector):
    def connect(self, before, after):
        return after[:0]


def signer_of(folder, *dictionary, **options):
    return Signer(make_dictionary(folder, *dictionary), connector=Cut(), **options)


def shown(translation):
    forms = {"sign": "{}", "spelled": "#{}", "skipped": "({})"}
    return " ".join(forms[sign.kind].format(sign.gloss.replace(" ", "_")) for sign in translation.signs)


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return signer_of(tmp_path_factory.mktemp("english"), f"{WORDS}, {LETTERS}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Thank you. My sister bought 3 apples yesterday, Anna did not.",
            "thank_you my sister buy three apple yesterday #Anna (did) not",
        ),
        ("tHANK yOU, MY SISTERS BOUGHT Apples", "thank_you my sister buy apple"),
        ("I don’t want ice cream", "me don't_want ICE-CREAM"),
        ("I did not want ice, cream", "me don't_want ice cream"),
        ("You fell in love", "you fall_in_love"),
        ("I can't go; I won't, I dont", "me can not go me will not me (do) not"),
        ("It isn't a “good” e-mail", "#It (is) not (a) good email"),
        ("Where do you live? You do.", "where (do) you live you #do"),
        ("Anna's is better, not worse", "#Anna ('s) (is) #better not #worse"),
        ("3.5 .5 -4° −2", "three point 5 point 5 minus 4 degree minus 2"),
        ("10:30 am", "#10 (:) #30 #am"),
        ("$5 50% 3,000 3000 003", "5 dollar #50 percent three thousand three thousand #003"),
        ("twenty-five, two, 1st, 2nd", "#25 2 first #2nd"),
        ("2² 5-4", "2 #squared 5 (-) 4"),
        ("good 👍🏽 C++", "good (👍🏽) C++"),
        (unicodedata.normalize("NFD", "José Søren"), "#José #Søren"),
        ("\ufeffap\xadple\x00\x1b[32myou", "apple you"),
    ],
)
def test_english(english, text, expected):
    assert shown(english.translate(text)) == expected


@pytest.mark.parametrize(
    ("glosses", "expected"),
    [
        ("APPLE I THANK-YOU thank you", "apple me thank_you thank_you"),
        ("ICE-CREAM ICE CREAM", "ICE-CREAM ice cream"),
        ("A/B $INDEX1 C++ WAS? YOU?", "A/B $INDEX1 C++ WAS? you"),
        ("may May a", "may May a"),
        ("fs-B fs-APPLE ZEBRA 3 25 -4", "fs-B #APPLE #ZEBRA three #25 minus 4"),
    ],
)
def test_glosses(english, glosses, expected):
    assert shown(english.translate(glosses, glosses=True)) == expected


def test_sentences_end_at_stops_and_lines_but_not_at_abbreviations(english):
    sentences = ["Dr. A. Li bought 3.5.", "you go?!", "“Go…”", "good", "Go"]
    text = " ".join(sentences[:4]) + "\r\n" + sentences[4]
    assert [sentence.text for sentence in english.translate(text).sentences] == sentences


@pytest.mark.parametrize(
    ("language", "glosses", "text", "expected"),
    [
        (
            "de",
            "KIND, GEHEN, NICHT, IN, KOELN, DREI, KOMMA, FUENF, NEUNZEHN, MAI",
            "Die Kinder gingen im Mai, keine 19 in Köln: 3,5",
            "(Die) KIND GEHEN IN (dem) MAI NICHT NEUNZEHN IN KOELN DREI KOMMA FUENF",
        ),
        ("zh", "我, 不, 喜欢, 喜, 苹果, 三, 2", "我不喜欢的苹果。3二", "我 不 喜欢 (的) 苹果 三 2"),
        ("fr", "moi, aimer, ne, pas, eau, trois", "Je n'aime pas l’eau 3", "moi ne aimer pas (le) eau trois"),
        ("es", "comer, no, manzana", "¿No comemos las manzanas?", "no comer (las) manzana"),
        ("hi", "नमस्ते, पानी", "नमस्ते पानी।", "नमस्ते पानी"),
    ],
)
def test_other_languages(tmp_path, language, glosses, text, expected):
    assert shown(signer_of(tmp_path, glosses, "gsg", language).translate(text)) == expected


def test_without_an_alphabet_words_are_refused_or_listed(tmp_path):
    with pytest.raises(InputError, match=r"'aple' \(near: apple\), 'not', '7' in .* no alphabet"):
        signer_of(tmp_path, "apple, you").translate("you aple not 7")
    skipping = signer_of(tmp_path, "apple, you", missing="skip").translate("you aple not 7")
    assert shown(skipping) == "you (aple) (not) (7)"
    assert skipping.missing == (("aple", False), ("not", False), ("7", False))


def test_a_word_outside_the_alphabet_is_refused(english):
    with pytest.raises(InputError, match="'北京', 'Привет', '≠'.* lacks the letters"):
        english.translate("you 北京 Привет ≠")


@pytest.mark.parametrize("text", ["", " \n", "...", "the", "😀", []])
def test_nothing_signable_is_refused(english, text):
    with pytest.raises(InputError, match="nothing to sign"):
        english.translate(text)


def test_spelling_takes_the_longest_letter_group_and_keeps_known_accents(tmp_path):
    frames = {f"fs-{name}": built_in_motion("fs-A") for name in ("S", "C", "H", "SCH", "Ü", "O", "E", "N")}
    signer = signer_of(tmp_path, frames, "gsg", "de")
    [plan], _ = signer._plan("Schön-Üß", glosses=False)
    assert [sign.parts for sign in plan.signs] == [
        ("fs-SCH", "fs-O", "fs-E", "fs-N"),
        ("fs-Ü", "fs-S", "fs-S"),
    ]


def test_only_an_asl_dictionary_falls_back_on_the_built_in_one(tmp_path):
    text = "hi, thanks zebra 3 4 Anna"
    asl = signer_of(tmp_path / "asl", "zebra, thank you, three", "ase")
    assert shown(asl.translate(text)) == "HELLO thank_you zebra three 4 #Anna"
    assert [word for word, _ in signer_of(tmp_path / "bsl", "zebra").check(text)] == [
        "hi",
        "thanks",
        "3",
        "4",
        "Anna",
    ]
    assert (
        shown(signer_of(tmp_path / "es", "cebra", "ase", "es").translate("cebra name 4")) == "cebra #name 4"
    )


def test_a_row_of_several_sentences_is_parted_where_its_glosses_are(english):
    rows = [Sentence("Good. Are you going?", "GOOD. YOU GO?"), Sentence("Good. Go.", "GOOD GO")]
    assert [part.text for part in english.translate(rows).sentences] == [
        "Good.",
        "Are you going?",
        "Good. Go.",
    ]


def test_a_translator_sets_the_order_but_not_of_rows_with_glosses(tmp_path):
    class Backwards:
        def gloss(self, sentences):
            return [[Gloss(word.upper()) for word in sentence.split()[::-1]] for sentence in sentences]

    signer = signer_of(tmp_path, "you, go", translator=Backwards())
    assert shown(signer.translate(["you go", Sentence("Go!", "YOU GO")])) == "go you you go"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("aA1I0 .,-'’?$°:/\n²的é\u0301") | st.characters(), max_size=12), st.booleans())
def test_any_text_is_planned_and_keeps_its_negation(english, text, glosses):
    plans, _ = english._plan(f"{text}, not", glosses)
    assert plans[-1].signs[-1].gloss == "not"
