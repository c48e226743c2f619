"""Text to motion: beside `spoken-to-signed` on one lexicon, from a cold start, and at scale.

python benchmarks/translating.py [--peer PYTHON]

PYTHON has `spoken-to-signed` installed. Times are CPU seconds on one thread.
"""

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

import spoken2sign
from spoken2sign import Body, Dictionary, Signer
from spoken2sign.dictionary.builtin import built_in_dictionary
from spoken2sign.dictionary.store import Take, is_letter

LEXICON = Path(__file__).parents[2] / "shared" / "data" / "pose-files" / "dummy_lexicon"
GERMAN = "morgen essen wir hier frisch brot mit käse und salat"
ENGLISH = "Thank you, my sister wants more water and books today."
REPEATS = 15

PEER = """
import json, statistics, sys, time
from spoken_to_signed.gloss_to_pose import CSVPoseLookup, gloss_to_pose
from spoken_to_signed.text_to_gloss.simple import text_to_gloss
lookup, times = CSVPoseLookup(sys.argv[1]), []
for _ in range(int(sys.argv[3]) + 1):
    start = time.process_time()
    [glosses] = text_to_gloss(text=sys.argv[2], language="de")
    pose = gloss_to_pose(glosses, lookup, "de", "sgg").pose
    times.append(time.process_time() - start)
print(json.dumps([statistics.median(times[1:]), len(pose.body.data) / pose.body.fps]))
"""


def warm_seconds(job: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats + 1):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return statistics.median(times[1:])


def cold_seconds(*arguments: str | Path) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(3):
        start = used()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(used() - start)
    return statistics.median(times)


def ten_sign_lexicon(folder: Path) -> Path:
    """The lexicon's four files under ten names, so that neither side can reuse a sign."""
    folder.mkdir()
    files, lines = sorted(LEXICON.rglob("*.pose")), [(LEXICON / "index.csv").read_text().splitlines()[0]]
    for number, word in enumerate(GERMAN.split()):
        shutil.copy(files[number % len(files)], folder / f"{number}.pose")
        lines.append(f"{number}.pose,de,sgg,0,0,{word},{word},0")
    (folder / "index.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder


def beside_peer(peer: str, folder: Path) -> None:
    lexicon = ten_sign_lexicon(folder / "lexicon")
    spoken2sign.build_dictionary(lexicon, folder / "sgg", "sgg", "de")
    command = [peer, "-c", PEER, lexicon, GERMAN, str(REPEATS)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    theirs, their_length = json.loads(output.splitlines()[-1])
    signer = Signer(folder / "sgg")
    ours, length = warm_seconds(lambda: signer.translate(GERMAN)), signer.translate(GERMAN).motion.seconds
    print(f"10 words, warm, spoken-to-signed: {1000 * theirs:.0f} ms for {their_length:.1f} s of 2D pose")
    print(f"10 words, warm, spoken2sign:      {1000 * ours:.0f} ms for {length:.1f} s of 3D motion")
    print(f"  {theirs / ours:.1f} times as fast")


def from_cold(folder: Path) -> None:
    command = ("-m", "spoken2sign", "translate")
    base = cold_seconds("-c", "import torch")
    print(f"cold, import torch: {base:.2f} s")
    print(f"cold, --help: {cold_seconds(*command, '--help'):.2f} s")
    jobs = {"built-in dictionary": (ENGLISH,)}
    if (folder / "sgg").is_dir():
        jobs["German, with lemmas"] = (GERMAN.replace("brot", "Brote"), "--dictionary", folder / "sgg")
    for name, arguments in jobs.items():
        seconds = cold_seconds(*command, *arguments, "-o", folder / "a.npz")
        print(f"cold, 10 words to .npz, {name}: {seconds - base:+.2f} s")


def at_scale(folder: Path) -> None:
    """The dictionaries hold the built-in signs under made-up names, and one-frame takes for the rest."""
    built_in, choices = built_in_dictionary(), random.Random(0)
    takes = [take for take in built_in.takes() if not is_letter(take.gloss)]
    motions = [built_in.motion(take) for take in takes]
    names = ["".join(choices.choices("bdfgklmnprstaeiou", k=10)) for _ in range(150_000)]
    with Dictionary.writing(folder / "large", "ase", "en", Body.load()) as dictionary:
        for start, stop in ((0, 100), (100, len(names))):
            signs = (
                (Take(names[n], "made up"), motions[n % len(motions)][: None if n < 1000 else 1])
                for n in range(start, stop)
            )
            dictionary.put(str(start), "", signs)
            seconds = warm_seconds(lambda: spoken2sign.translate(" ".join(names[:10]), folder / "large"))
            print(f"10 words, opening a dictionary of {stop:,} signs: {1000 * seconds:.0f} ms")
    for count in (500, 5000):
        words = [choices.choice(names[:1000]) + "." * (n % 10 == 9) for n in range(count)]
        words[::10] = ["".join(choices.choices("bdfgklmnaeiou", k=5)) for _ in words[::10]]
        start = time.process_time()
        motion = spoken2sign.translate(" ".join(words), folder / "large").motion
        seconds = time.process_time() - start
        print(
            f"{count:,} words, a tenth spelled: {seconds:.1f} s for {motion.seconds / 60:.0f} min of motion"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        if options.peer:
            beside_peer(options.peer, Path(name))
        seconds = warm_seconds(lambda: spoken2sign.translate(ENGLISH))
        print(f"10 words, warm, built-in dictionary: {1000 * seconds:.0f} ms")
        from_cold(Path(name))
        at_scale(Path(name))


if __name__ == "__main__":
    main()
