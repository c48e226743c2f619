import random
import unicodedata

import jiwer
import pytest
from sacrebleu.metrics import BLEU
from spoken2sign.datamodules import CslDaily, Phoenix

from spoken2sign.metrics.sequences import sentence_scores
from spoken2sign.metrics.tokens import clean_phoenix_glosses

SENTENCES = {
    "words": ["im süden fällt schnee .", "an der küste mäßiger bis stürmischer wind .", "schönen abend ."],
    "characters": ["明天星期六，你去学校吗？", "我 买 水果 1 点", "汽车站人很多，注意安全。"],
}


def scores(predictions, references, tokenisation="words"):
    metrics = sentence_scores(tokenisation)
    for prediction, reference in zip(predictions, references, strict=True):
        metrics.update([prediction], [reference])
    return {name: float(value) for name, value in metrics.compute().items()}


def garbled(sentence, tokenisation, generator):
    tokens = sentence.split() if tokenisation == "words" else list(sentence)
    changed = (
        generator.choices([[token], [], [token, token], [tokens[0]]], [8, 1, 1, 1])[0] for token in tokens
    )
    return " ".join(token for group in changed for token in group)


@pytest.mark.parametrize("tokenisation", SENTENCES)
@pytest.mark.parametrize("seed", range(5))
def test_bleu_and_wer_equal_sacrebleu_and_jiwer(tokenisation, seed):
    generator, references = random.Random(seed), SENTENCES[tokenisation] * 4
    predictions = [garbled(sentence, tokenisation, generator) for sentence in references]
    found = scores(predictions, references, tokenisation)
    for order in range(1, 5):
        tokenize = "none" if tokenisation == "words" else "char"
        bleu = BLEU(tokenize=tokenize, smooth_method="none", effective_order=True, max_ngram_order=order)
        assert found[f"bleu{order}"] == pytest.approx(
            bleu.corpus_score(predictions, [references]).score, abs=1e-4
        )
    if tokenisation == "characters":
        references, predictions = ([" ".join(line) for line in lines] for lines in (references, predictions))
    assert found["wer"] == pytest.approx(100 * jiwer.wer(references, predictions), abs=1e-4)


def test_short_and_empty_predictions():
    assert scores(["a b"], ["a b"])["bleu4"] == 100
    assert scores([""], ["a b"]) == dict.fromkeys(["bleu1", "bleu2", "bleu3", "bleu4", "rouge_l"], 0) | {
        "wer": 100
    }


def test_rouge_weighs_by_precision_over_recall():
    # P = 1, R = 1/2 and b = 2 give 5 * 0.5 / 4.5, where b = 1 would give 2/3.
    assert scores(["süd böe", "a"], ["süd und böe ja", "a"])["rouge_l"] == pytest.approx(50 * (5 / 9 + 1))


def test_wer_aligns_with_sclite_costs():
    # Three deletions and three insertions cost 18, and five substitutions 20.
    assert scores(["x y z a b"], ["a b p q r"])["wer"] == pytest.approx(120)
    assert jiwer.wer("a b p q r", "x y z a b") == 1


def test_unicode_forms_score_alike():
    assert scores([unicodedata.normalize("NFD", "süd böe")], ["süd böe"])["wer"] == 0


def test_phoenix_clean_up():
    raw = (
        "__ON__ loc-NORD cl-KOMMEN REGEN-PLUSPLUS REGEN SUEDRAUM RAUM WIE AUSSEHEN SCH A NN neg-HABEN __OFF__"
    )
    assert (
        " ".join(clean_phoenix_glosses(raw)) == "NORD KOMMEN REGEN SUED RAUM WIE-AUSSEHEN SCH+A+NN NEG-HABEN"
    )


def test_copying_chinese_scores_its_known_baseline(shared_data):
    samples = CslDaily(str(shared_data / "csl-daily")).samples("val")
    copied = ["".join(filter(str.isalnum, sample.text)) for sample in samples]
    found = scores(copied, [" ".join(sample.glosses) for sample in samples], "characters")
    assert found["bleu4"] == pytest.approx(22.08, abs=0.01)


def test_bleu_equals_sacrebleu_on_real_german(shared_data):
    texts = sorted(sample.text for sample in Phoenix(str(shared_data / "phoenix")).samples("val"))
    expected = BLEU(tokenize="none", smooth_method="none", force=True).corpus_score(texts[1:], [texts[:-1]])
    assert scores(texts[1:], texts[:-1])["bleu4"] == pytest.approx(expected.score, abs=1e-4)
