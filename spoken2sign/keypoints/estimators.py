"""Keypoint estimators, their cache, and the processes that fill it.

A worker is this module run as a program, not a `multiprocessing` child. So it imports neither the user's
script nor torch, its libraries' logs stay off the terminal, and a crash costs one clip.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, Protocol

import numpy as np

from spoken2sign.errors import InputError
from spoken2sign.files import open_npz, whole_file
from spoken2sign.keypoints import holistic
from spoken2sign.keypoints.cache import cache_folder
from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.mmpose import Mmpose
from spoken2sign.keypoints.record import Keypoints


class Estimator(Protocol):
    """A module or an object that finds keypoints in pictures."""

    def settings(self) -> str:
        """Names the cache's folder, so it changes whenever `detect` would give another result."""

    def devices(self) -> list[str]:
        """One worker starts for each. Raises `InputError` if the estimator is not installed."""

    def detect(self, footage: Footage, device: str) -> dict[str, np.ndarray]: ...

    def to_keypoints(self, detected: dict[str, np.ndarray]) -> Keypoints: ...


class Job(NamedTuple):
    path: Path
    fps: float | None
    cache_file: Path


@cache
def load_estimator(name: str) -> Estimator:
    """`mediapipe`, `mmpose`, or `mmpose:FILE` with the model's weights or description."""
    if name == "mediapipe":
        return holistic
    library, _, model = name.partition(":")
    if library != "mmpose":
        raise InputError(f"There is no keypoint estimator {name!r}. Choose mediapipe or mmpose.")
    return Mmpose(model)


def cache_file(estimator: str, content: str) -> Path:
    return cache_folder() / "keypoints" / load_estimator(estimator).settings() / f"{content}.npz"


def read_cached(estimator: str, file: Path) -> Keypoints | None:
    try:
        return _read_cached(estimator, file)
    except InputError:
        file.unlink(missing_ok=True)  # a damaged entry is made again
        return None


@lru_cache(maxsize=4)  # many signs may be cut from one long video
def _read_cached(estimator: str, file: Path) -> Keypoints:
    with open_npz(file, "cached keypoints") as arrays:
        return load_estimator(estimator).to_keypoints(dict(arrays))


class _Worker:
    """A process that analyses one clip at a time. It starts when needed, and again after a crash."""

    def __init__(self, estimator: str, device: str) -> None:
        self.command = [sys.executable, "-P", "-m", __name__, estimator, device]
        self.process: subprocess.Popen[str] | None = None
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115

    def run(self, job: Job) -> InputError | None:
        pipe = subprocess.PIPE
        environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self.process = self.process or subprocess.Popen(
            self.command, stdin=pipe, stdout=pipe, stderr=self.log, text=True, env=environment
        )
        process = self.process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([str(job.path), job.fps, str(job.cache_file)]), file=process.stdin, flush=True)
        if reply := process.stdout.readline():
            kind, message = json.loads(reply)
            if kind == "OSError":  # a full disk is no fault of this clip
                raise OSError(message)
            return InputError(message) if message else None
        self.stop()
        self.log.seek(0)
        last_words = self.log.read().strip().rpartition("\n")[2]
        return InputError(
            f"The estimator stopped with status {process.returncode} on {job.path}: {last_words}"
        )

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            with suppress(BrokenPipeError, ValueError):
                process.communicate()


def run_jobs(
    jobs: Sequence[Job], estimator: str, devices: Sequence[str]
) -> Generator[tuple[Job, InputError | None]]:
    """Yields each job as it ends."""
    workers = [_Worker(estimator, device) for device in devices[: len(jobs)]]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> tuple[Job, InputError | None]:
        worker = idle.get()
        try:
            return job, worker.run(job)
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(len(workers))
    try:
        yield from (done.result() for done in as_completed([pool.submit(run, job) for job in jobs]))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
            worker.log.close()


def _serve(estimator: Estimator, device: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints goes to the log
    requests: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # the parent is gone, perhaps killed in the middle of a long video

    threading.Thread(target=listen, daemon=True).start()
    while True:
        path, fps, file = json.loads(requests.get())
        reply = ["", ""]
        try:
            if not Path(file).exists():  # another command may have got there first
                detected = estimator.detect(Footage.open(Path(path), fps), device)
                with whole_file(file) as partial:
                    np.savez(partial, allow_pickle=False, **detected)
        except (InputError, OSError) as error:
            reply = ["InputError" if isinstance(error, InputError) else "OSError", str(error)]
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve(load_estimator(sys.argv[1]), sys.argv[2])
