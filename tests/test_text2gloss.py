import dataclasses
import itertools
import json
import shutil

import pytest
import torch
from toy_corpora import GERMAN, command, quick, splits, write_dictionary, write_mbart, write_phoenix

from spoken2sign.cli import main
from spoken2sign.errors import InputError
from spoken2sign.text2gloss.lexicon import END, START, Lexicon, stack
from spoken2sign.text2gloss.network import Architecture, GlossNetwork, Noise, backbone_config
from spoken2sign.text2gloss.normalise import normalise
from spoken2sign.text2gloss.pretrained import pruned_network
from spoken2sign.text2gloss.search import Search, beam_search
from spoken2sign.text2gloss.translator import load_translator

TEXTS, GLOSSES = [text for text, _ in GERMAN], sorted({name for _, gloss in GERMAN for name in gloss.split()})
BART_SIZES = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
BART = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in BART_SIZES.items()}
BACKBONES = {name: BART | {"d_model": 16, "init_std": 0.5} for name in ("mbart", "bart", "marian", "m2m_100")}
BACKBONES["t5"] = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_phoenix(tmp_path_factory.mktemp("phoenix"))


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    options = ("--trainer.max_epochs=30", "--trainer.check_val_every_n_epoch=30")
    return command(*quick("fit", corpus, tmp_path_factory.mktemp("run"), *options, "--model.consistency=0.1"))


@pytest.fixture(scope="module")
def translator(run):
    return load_translator(run["checkpoint"])


@pytest.fixture(scope="module")
def mbart(tmp_path_factory):
    return write_mbart(tmp_path_factory.mktemp("mbart"))


def names(translator, text):
    return " ".join(gloss.name for gloss in translator.gloss([text])[0])


@pytest.mark.parametrize(
    ("language", "typed", "spoken"),
    [
        ("de", "„Morgen“ REGNET es 🌧!", "morgen regnet es ."),
        ("de", "Am 12. Mai -4°C", "am zwölften mai minus vier grad ."),
        ("de", "3-5 Grad, 3.5 Liter?", "drei bis fünf grad , drei komma fünf liter ?"),
        ("de", "um 10:30 Uhr im Su\u0308den", "um zehn uhr dreissig im süden ."),
        ("zh", "我有105个，30%！", "我 有 一 百 零 五 个 , 百 分 之 三 十 ."),
        ("zh", "2020年１２月", "二 零 二 零 年 十 二 月 ."),
        ("en", "I don’t have 21.", "i don't have twenty one ."),
        ("de", " …", ""),
    ],
)
def test_typed_text_is_normalised(language, typed, spoken):
    assert " ".join(normalise(typed, language)) == spoken


def test_glosses_are_found_in_inflections_compounds_and_numerals():
    german = Lexicon.learn("de", ["x"], ["REGEN", "WOLKE", "SUED", "HABEN2"])
    found = german.matches(german.read("Wolken haben Nieselregen im Südwesten"))
    assert {(at, german.glosses[gloss]) for at, gloss, _ in found} == {
        (0, "WOLKE"),
        (1, "HABEN2"),
        (2, "REGEN"),
        (4, "SUED"),
    }
    chinese = Lexicon.learn("zh", ["我"], ["学校", "3"])
    found = chinese.matches(chinese.read("三个学校"))
    assert [(at, chinese.glosses[gloss]) for at, gloss, _ in found] == [(0, "3"), (2, "学校"), (3, "学校")]


def test_it_learns_to_translate_sentences_that_it_has_not_seen(run):
    assert run["val/bleu4"] > 90


def test_typed_text_gives_the_corpus_text_s_glosses(translator):
    assert names(translator, "Am 12. Mai -4°C im Süden!") == "ZWOELF MAI SUED IX MINUS VIER"
    both = names(translator, "Heute schneit es, im Norden. MORGEN regnet es an der Küste")
    assert both == "HEUTE NORD IX SCHNEE MORGEN KUESTE IX REGEN"
    assert translator.gloss(["", "?!"]) == [[], []]


def test_unseen_words_are_reported_and_never_dropped(translator):
    assert translator.unseen_words("Heute regnete es nicht in Paris") == ["nicht", "in", "paris"]
    assert "nicht" in names(translator, "Heute regnet es nicht im Norden").split()
    assert names(translator, "Zebra Quark") == "zebra quark"


def test_a_very_long_sentence_is_translated_in_parts(translator):
    assert names(translator, "heute regnet es im norden " * 100).count("REGEN") > 10


def test_the_search_keeps_to_a_dictionary_s_glosses(translator):
    known = [gloss.lower() for gloss in GLOSSES if gloss != "REGEN"]
    found = names(translator.limited_to(known), "heute regnet es im norden").split()
    assert found[:2] == ["heute", "nord"] and set(found) <= set(known)
    with pytest.raises(InputError, match="none of the translator's glosses"):
        translator.limited_to(["ZEBRA"])


def test_a_checkpoint_works_alone_in_translate(run, tmp_path, body, capsys):
    checkpoint = shutil.copy(run["checkpoint"], tmp_path / "alone.ckpt")
    dictionary = write_dictionary(tmp_path / "dictionary", body, GLOSSES)
    options = ("--translator", checkpoint, "--dictionary", dictionary, "-o", tmp_path / "out.npz", "--json")
    signs = command("translate", "Morgen schneit es im Süden.", *options)["signs"]
    assert [sign["gloss"] for sign in signs] == ["MORGEN", "SUED", "IX", "SCHNEE"]
    assert main(["translate", "Morgen schneit es in Paris.", *options]) == 2
    assert "paris" in capsys.readouterr().err.lower()
    options += ("--dictionary", write_dictionary(tmp_path / "no snow", body, set(GLOSSES) - {"SCHNEE"}))
    assert main(["translate", "Morgen schneit es im Süden.", *options]) == 2
    signs = command("translate", "Morgen schneit es im Süden.", *options, "--known-glosses")["signs"]
    assert {sign["kind"] for sign in signs} == {"sign"}


def test_predict_writes_constrained_glosses_and_videos(run, corpus, tmp_path, body):
    known = set(GLOSSES) - {"REGEN"}
    dictionary = write_dictionary(tmp_path / "dictionary", body, known)
    command(
        *quick(
            "predict",
            corpus,
            tmp_path,
            f"--ckpt_path={run['checkpoint']}",
            f"--model.dictionary={dictionary}",
        )
    )
    rows = [
        json.loads(line) for line in (tmp_path / "predictions/predict.jsonl").read_text("utf-8").splitlines()
    ]
    assert [row["reference"] for row in rows] == [gloss for _, gloss in splits(GERMAN)["test"]]
    assert {gloss for row in rows for gloss in row["glosses"].split()} <= known
    assert len(list((tmp_path / "videos").glob("*.mp4"))) == 2


@pytest.mark.parametrize("model_type", BACKBONES)
def test_a_wide_search_finds_the_likeliest_glosses_in_any_batch(model_type):
    torch.manual_seed(0)
    lexicon = Lexicon.learn("de", TEXTS, ["REGEN", "NORD", "MAI"])
    network = GlossNetwork(lexicon, Architecture(BACKBONES[model_type] | {"model_type": model_type})).eval()
    sentences = [lexicon.encode(lexicon.read(text)) for text in ("regen im norden im mai", "wind", "mai")]
    candidates = [list(ids) for length in (1, 2, 3) for ids in itertools.product((3, 4, 5), repeat=length)]

    def likelihood(sentence, ids):
        steps = network(stack([sentence]), torch.tensor([[START, *ids]]))[0]
        return steps[range(len(ids) + 1), [*ids, END]].sum() / (len(ids) + 1) ** penalty

    with torch.no_grad():
        for penalty in (0.0, 3.0):
            expected = [max(candidates, key=lambda ids: likelihood(sentence, ids)) for sentence in sentences]
            assert beam_search(network, stack(sentences), Search(27, penalty, longest=3)) == expected


def test_pruning_keeps_what_the_pretrained_model_computes(mbart):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    network = pruned_network(str(mbart), {}, "de_DE", "de", TEXTS, ["HEUTE", "WIND"], Noise()).eval()
    lexicon, tokenizer = network.lexicon, AutoTokenizer.from_pretrained(mbart, src_lang="de_DE")
    ours = network(stack([lexicon.encode(lexicon.read("Heute viel Wind"))]), torch.tensor([[START, 3]]))[
        0, :, 2:
    ]
    tag, *outputs = tokenizer.convert_tokens_to_ids(["de_DE", "</s>", "▁heute", "▁wind"])
    inputs = tokenizer("heute viel wind.", return_tensors="pt")
    theirs = AutoModelForSeq2SeqLM.from_pretrained(mbart)(
        **inputs, decoder_input_ids=torch.tensor([[tag, outputs[1]]])
    )
    torch.testing.assert_close(ours.log_softmax(-1), theirs.logits[0, :, outputs].log_softmax(-1))
    assert str(tokenizer.convert_tokens_to_ids("▁zebra")) not in lexicon.pieces
    assert len(network.embeddings) < len(tokenizer) / 2


def test_the_mbart_recipe_trains_and_decodes_without_its_source(mbart, corpus, tmp_path):
    source = shutil.copytree(mbart, tmp_path / "mbart")
    result = command(
        *(
            "fit",
            "--config=text2gloss/phoenix_mbart",
            f"--data.root={corpus}",
            f"--model.pretrained={source}",
        ),
        *(
            f"--trainer.default_root_dir={tmp_path / 'run'}",
            "--trainer.devices=1",
            "--model.backbone.dropout=0",
        ),
        *("--model.optimisation.lr=0.01", "--trainer.max_epochs=30", "--trainer.check_val_every_n_epoch=30"),
    )
    shutil.rmtree(source)
    assert result["val/bleu4"] > 80
    assert (
        names(load_translator(result["checkpoint"]), "Morgen schneit es im Süden") == "MORGEN SUED IX SCHNEE"
    )


@pytest.mark.slow
def test_the_same_module_fine_tunes_flan_t5(corpus, tmp_path):
    result = command(
        *("fit", "--config=text2gloss/phoenix_flan_t5", f"--data.root={corpus}", "--data.batch_size=8"),
        *(f"--trainer.default_root_dir={tmp_path}", "--trainer.devices=1", "--trainer.max_epochs=12"),
        "--trainer.check_val_every_n_epoch=12",
    )
    assert result["val/bleu4"] > 50


def test_a_checkpoint_cannot_name_code_to_download():
    named = dict.fromkeys(
        ("attn_implementation", "_attn_implementation_internal", "auto_map"), "someone/kernel"
    )
    assert "someone" not in repr(vars(backbone_config({"model_type": "mbart"} | named)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: saved.pop("text2gloss"), "not a text2gloss"),
        (lambda saved: saved["text2gloss"].update(format=2), "another version"),
        (lambda saved: saved["state_dict"].popitem(), "damaged"),
        (lambda saved: saved.update(trap=dataclasses.make_dataclass), "could run code"),
    ],
)
def test_a_bad_checkpoint_is_refused(run, tmp_path, change, message):
    saved = torch.load(run["checkpoint"])
    change(saved)
    torch.save(saved, tmp_path / "bad.ckpt")
    with pytest.raises(InputError, match=message):
        load_translator(tmp_path / "bad.ckpt")
