"""Scores the copy baselines on a corpus and, given a checkpoint, scores and times the translator.

python benchmarks/text2gloss.py phoenix ROOT [--checkpoint CKPT] [--split val]
"""

import argparse
import time

from sacrebleu.metrics import BLEU
from spoken2sign.datamodules import CslDaily, Phoenix

from spoken2sign.metrics.sequences import sentence_scores
from spoken2sign.metrics.tokens import scored_tokens
from spoken2sign.text2gloss.language import load_language
from spoken2sign.text2gloss.lexicon import stack
from spoken2sign.text2gloss.translator import load_translator


def report(name, predictions, references, tokenisation):
    metrics = sentence_scores(tokenisation)
    metrics.update(predictions, references)
    ours, theirs = (
        [" ".join(scored_tokens(line, tokenisation)) for line in lines] for lines in (predictions, references)
    )
    peer = BLEU(tokenize="none", smooth_method="none", force=True).corpus_score(ours, [theirs]).score
    scores = "  ".join(f"{metric} {value:.2f}" for metric, value in metrics.compute().items())
    print(f"{name:<16}{scores}  (sacreBLEU {peer:.2f})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("phoenix", "csl"))
    parser.add_argument("root")
    parser.add_argument("--checkpoint")
    parser.add_argument("--split", choices=("val", "test"), default="val")
    options = parser.parse_args()
    corpus = (Phoenix if options.corpus == "phoenix" else CslDaily)(options.root)
    samples, language = corpus.samples(options.split), load_language(corpus.language)
    texts, references = [sample.text for sample in samples], [" ".join(sample.glosses) for sample in samples]
    copied = ["".join(mark for mark in text if mark.isalnum() or mark == " ") for text in texts]
    report("copy", [language.respelled(text) for text in copied], references, corpus.gloss_tokens)
    if not options.checkpoint:
        return
    translator = load_translator(options.checkpoint)
    lexicon = translator.network.lexicon
    start = time.process_time()
    glosses = translator.decode(stack([lexicon.encode(lexicon.read(text)) for text in texts]))
    seconds = time.process_time() - start
    report("translator", [" ".join(sentence) for sentence in glosses], references, corpus.gloss_tokens)
    start = time.process_time()
    for text in texts[:50]:
        translator.gloss([text])
    alone = (time.process_time() - start) / len(texts[:50])
    unseen = sum(bool(translator.unseen_words(text)) for text in texts) / len(texts)
    print(f"{len(texts) / seconds:.0f} sentences/s together, {1000 * alone:.0f} ms for one alone")
    print(f"{unseen:.1%} of the sentences have an unseen word")


if __name__ == "__main__":
    main()
