from dataclasses import replace

from spoken2sign.fitting.data import GivenClips

from .corpus import Corpus


class CorpusClips(GivenClips):
    def __init__(self, corpus: Corpus, batch_frames: int | None = None) -> None:
        """Every sample of a corpus, for the fitter. The fits go to motion/NAME.npz, where a corpus looks.

        Args:
            corpus: Such as spoken2sign.datamodules.Phoenix.
            batch_frames: About how many frames to fit at once. The default suits the device.
        """
        recordings = corpus.recordings(["keypoints"])
        clips = {
            sample.name: replace(clip, name=f"motion/{sample.name}")
            for samples in corpus.filmed_splits().values()
            for sample in samples
            if (clip := recordings.keypoint_clip(sample))
        }
        super().__init__(list(clips.values()), corpus.estimator, batch_frames)
