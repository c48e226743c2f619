"""Small corpora in the real layouts, a tiny mBART, and the command line as a function."""

import contextlib
import gzip
import io
import itertools
import json
import pickle
import string

import torch

from spoken2sign.cli import main
from spoken2sign.dictionary.store import Dictionary, Take
from spoken2sign.motion import Motion

DAYS = {"heute": "HEUTE", "morgen": "MORGEN", "am montag": "MONTAG", "am zwölften mai": "ZWOELF MAI"}
PLACES = {"im norden": "NORD", "im süden": "SUED", "an der küste": "KUESTE"}
WEATHER = {
    "regnet es": "REGEN",
    "schneit es": "SCHNEE",
    "minus vier grad": "MINUS VIER",
    "viel wind": "STURM",
}
GERMAN = [
    (f"{day} {weather} {place}", f"{DAYS[day]} {PLACES[place]} IX {WEATHER[weather]}")
    for day, place, weather in itertools.product(DAYS, PLACES, WEATHER)
]
CHINESE = [
    (f"{who}{when}去{where}。", f"{when} {where} {who} 去")
    for who, when, where in itertools.product("我你他", ("今天", "明天"), ("学校", "医院", "北京"))
]
# The small recipe, cut down to what learns these in a few seconds.
QUICK = [
    *("--model.backbone.d_model=32", "--model.backbone.encoder_layers=1", "--model.backbone.dropout=0.05"),
    *("--model.backbone.encoder_ffn_dim=32", "--model.backbone.decoder_ffn_dim=32", "--data.batch_size=8"),
    *("--model.optimisation.lr=0.01", "--trainer.accelerator=cpu", "--trainer.enable_progress_bar=false"),
]


def splits(pairs):
    return {
        "train": [pair for n, pair in enumerate(pairs) if n % 7 > 0],
        "dev": pairs[::7],
        "test": pairs[::14],
    }


def write_phoenix(root):
    folder = root / "PHOENIX-2014-T" / "annotations" / "manual"
    folder.mkdir(parents=True)
    for split, pairs in splits(GERMAN).items():
        rows = [f"{split}-{n}|{split}-{n}/1/*.png|-1|-1|Signer01|{g}|{t}" for n, (t, g) in enumerate(pairs)]
        table = "\n".join(["name|video|start|end|speaker|orth|translation", *rows])
        (folder / f"PHOENIX-2014-T.{split}.corpus.csv").write_text(table, "utf-8")
    return root


def write_prepared(root, stem, pairs):
    root.mkdir(parents=True, exist_ok=True)
    for split, rows in splits(pairs).items():
        entries = [
            {
                "name": f"{split}/{split}-{n}",
                "signer": 0,
                "gloss": gloss,
                "text": text,
                "sign": torch.zeros(1),
            }
            for n, (text, gloss) in enumerate(rows)
        ]
        (root / f"{stem}.{split}").write_bytes(gzip.compress(pickle.dumps(entries)))
    return root


def write_folder(root):
    root.mkdir(parents=True, exist_ok=True)
    rows = [f"{text},{gloss},{split}" for split, pairs in splits(GERMAN).items() for text, gloss in pairs]
    (root / "sentences.csv").write_text("\n".join(["text,gloss,split", *rows]), "utf-8")
    return root


def write_dictionary(folder, body, glosses):
    with Dictionary.writing(folder, "gsg", "de", body) as dictionary:
        for gloss in glosses:
            dictionary.put(gloss, "1", [(Take(gloss, gloss), Motion.from_pose(torch.zeros(2, 55, 3), 25))])
    return folder


def write_mbart(folder):
    from transformers import MBartConfig, MBartForConditionalGeneration, MBartTokenizer
    from transformers.models.mbart.tokenization_mbart import FAIRSEQ_LANGUAGE_CODES

    words = sorted({f"▁{word}" for text, _ in GERMAN for word in text.split()})
    characters = sorted(
        set(f"▁{string.ascii_lowercase}.äöü") | {mark for text, _ in CHINESE for mark in text}
    )
    pieces = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        *words,
        "▁zebra",
        *characters,
        *FAIRSEQ_LANGUAGE_CODES,
        "<mask>",
    ]
    tokenizer = MBartTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    torch.manual_seed(0)
    config = MBartConfig(vocab_size=len(tokenizer), d_model=32, scale_embedding=True, init_std=0.1, **sizes)
    MBartForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def command(*arguments):
    """What it prints, as JSON."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(arguments) == 0
    return json.loads(printed.getvalue())


def quick(verb, root, folder, *options):
    places = (f"--data.root={root}", f"--trainer.default_root_dir={folder}")
    return [verb, "--config=text2gloss/phoenix_small", *places, *QUICK, *options]
