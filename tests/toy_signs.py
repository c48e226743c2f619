"""Small corpora and dictionaries made of the built-in signs, for the retriever and the connector."""

import json
from dataclasses import replace

import numpy as np
import torch

from spoken2sign.dictionary.builtin import built_in_dictionary
from spoken2sign.dictionary.store import Dictionary, Take
from spoken2sign.motion import Motion
from spoken2sign.networks.views import motion_points, project

GLOSSES = ["HELLO", "THANK-YOU", "fs-J", "3"]
SIGN_FRAMES = 6
QUIET = ("--trainer.accelerator=cpu", "--trainer.devices=1", "--trainer.enable_progress_bar=false")
TINY_S3D = '--model.encoder={"init_args": {"thinning": 8, "side": 32, "weights": null}}'


def performed(gloss, body, seed):
    """The built-in sign in a few frames, with every joint a little off."""
    signs = built_in_dictionary(body)
    motion = signs.motion(signs.takes(gloss)[0])
    motion = motion.at(torch.linspace(0, len(motion) - 1, SIGN_FRAMES))
    noise = torch.randn(55, 3, generator=torch.Generator().manual_seed(seed)) * 0.02
    return replace(motion, pose_rotvecs=motion.pose_rotvecs + noise)


def gap_between(before, after):
    """Long to or from a sign at the head, else short: neither neighbour alone tells it."""
    return 7 if (before in GLOSSES[:2]) != (after in GLOSSES[:2]) else 2


def sentences(body, count):
    """Each one's name, glosses, signs, and the signs' frames within it."""
    random = np.random.default_rng(0)
    for number in range(count):
        glosses = [GLOSSES[at] for at in random.permutation(len(GLOSSES))]
        steps = [SIGN_FRAMES + gap_between(*pair) for pair in zip(glosses, glosses[1:], strict=False)]
        strokes = [(start, start + SIGN_FRAMES) for start in np.cumsum([0, *steps]).tolist()]
        signs = [performed(gloss, body, 10 * number + at) for at, gloss in enumerate(glosses)]
        yield f"sentence-{number}", glosses, signs, strokes


def write_cut_dictionary(folder, body, count=12):
    with Dictionary.writing(folder, "ase", "en", body) as dictionary, dictionary.transaction():
        for name, glosses, signs, strokes in sentences(body, count):
            takes = [
                Take(gloss, name, quality=0.9, details={"index": at, "stroke": stroke})
                for at, (gloss, stroke) in enumerate(zip(glosses, strokes, strict=True))
            ]
            dictionary.put(name, "1", zip(takes, signs, strict=True))
    return folder


def write_keypoint_corpus(root, body, count=12):
    """As dgs-corpus is laid out, at its 50 fps. The frames between signs show nobody."""
    root.mkdir(parents=True)
    arrays, rows, segments = {}, ["name,signer,gloss"], ["name,gloss,start,end"]
    for number, (name, glosses, signs, strokes) in enumerate(sentences(body, count)):
        seen = project(motion_points(Motion.concatenate(signs), body), 25)
        points = np.zeros((strokes[-1][1], 133, 3), np.float32)
        points[np.r_[tuple(slice(*stroke) for stroke in strokes)]] = np.dstack([seen.xy, seen.confidence])
        arrays[name] = points.repeat(2, axis=0)
        rows.append(f"{name},{number % 4},{' '.join(glosses)}")
        segments += [f"{name},{g},{2 * a},{2 * b}" for g, (a, b) in zip(glosses, strokes, strict=True)]
    np.savez(root / "keypoints.npz", **arrays)
    (root / "sentences.csv").write_text("\n".join(rows))
    (root / "segments.csv").write_text("\n".join(segments))
    return root


def write_isolated_corpus(root, body, takes=3):
    """One folder that reads as wlasl-motion, as WLASL and as MS-ASL. Each gloss's first take is val."""
    (root / "motion").mkdir(parents=True)
    clips = [(f"clip{label}_{take}_9", label, take) for label in range(len(GLOSSES)) for take in range(takes)]
    arrays, split = {}, lambda take: "train" if take else "val"
    for seed, (name, label, _) in enumerate(clips):
        motion = performed(GLOSSES[label], body, seed)
        motion.save(root / "motion" / f"{name}.npz")
        seen = project(motion_points(motion, body), 25)
        arrays[name] = np.dstack([seen.xy, seen.confidence])
    np.savez(root / "keypoints.npz", **arrays)
    rows = [f"{name},{GLOSSES[label]},{split(take)}" for name, label, take in clips]
    (root / "labels.csv").write_text("\n".join(["name,gloss,split", *rows]))
    files = {"WLASL_v0.3": [], "MSASL_classes": GLOSSES, "MSASL_train": [], "MSASL_val": []}
    for name, label, take in clips:
        instance = {"video_id": name, "signer_id": take, "split": split(take)}
        files["WLASL_v0.3"].append({"gloss": GLOSSES[label], "instances": [instance]})
        span = {"url": f"watch?v=clip{label}", "start": take, "end": 9, "start_time": 0, "end_time": 1}
        files[f"MSASL_{split(take)}"].append({"label": label, "signer_id": take} | span)
    for name, content in files.items():
        (root / f"{name}.json").write_text(json.dumps(content))
    return root


def write_vectors(path, words=("hello", "thank", "you", "3")):
    random = np.random.default_rng(0)
    lines = [f"{word} {' '.join(f'{x:.3f}' for x in random.normal(size=300))}" for word in words]
    path.write_text("\n".join([f"{len(words)} 300", *lines]) + "\n")
    return path


def step_arguments(name, tmp_path, body):
    """Writes data for a retrieval/ or connector/ config, and gives the options that make it run on them."""
    if "/dictionary" in name:
        options = [f"--data.root={write_cut_dictionary(tmp_path / 'signs', body, 3)}"]
    elif name.startswith("connector/"):
        options = [f"--data.root={write_keypoint_corpus(tmp_path / 'dgs', body, 3)}", "--data.held_out=0"]
    else:
        options = [f"--data.root={write_isolated_corpus(tmp_path / 'wlasl', body, 2)}"]
    if name.startswith("retrieval/") and "small" not in name:
        options += [TINY_S3D, "--model.clipping.frames=16", "--data.workers=0"]
    if name in ("retrieval/dictionary", "retrieval/wlasl_nla"):
        options.append(f"--model.word_vectors={write_vectors(tmp_path / 'words.vec')}")
    return options
