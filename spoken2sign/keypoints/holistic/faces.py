"""Finds the people in a video by their faces, and shows an estimator one of them at a time.

Holistic by itself locks on to the most prominent face, whoever signs, and overlooks a small one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from jaxtyping import Float

from spoken2sign.keypoints.footage import Footage, Picture
from spoken2sign.keypoints.holistic.networks import FAR_FACE
from spoken2sign.keypoints.holistic.regions import Region, as_xy
from spoken2sign.keypoints.people import signing_activity
from spoken2sign.keypoints.record import Keypoints

Box = Float[np.ndarray, "2 2"]  # the top left and bottom right corners, in pixels
Sightings = dict[int, Box]  # one person's face, by sample

FEWEST_SAMPLES, MOST_SAMPLES = 3, 16  # and one a second in between
TILED_FROM = 600  # pixels; from this size on, a usable face can be too small to find in the whole picture
SMALL_FACE = 0.07  # of the longer side
MOST_PEOPLE = 6
TRIAL_FPS, TRIAL_FRAMES = 5, 200  # at most, to tell which of several people signs
# In face sizes, beyond the face's own box.
SIGNING_SPACE = np.array([[-3.5, -2.5], [3.5, 6.0]])
HEAD = np.array([[-0.25, -0.45], [0.25, 0.15]])


@dataclass(frozen=True)
class View:
    """The surroundings of one person, with the other heads painted out."""

    crop: Box
    hidden: tuple[Box, ...] = ()

    def of(self, picture: Picture) -> Picture:
        picture = picture.copy() if self.hidden else picture
        for head in self.hidden:
            _inside(picture, head)[:] = 128
        return np.ascontiguousarray(_inside(picture, self.crop))


def find_views(footage: Footage, always_crop: bool = False) -> list[View]:
    """One for each person, largest first. A signer who is alone and large enough keeps the whole picture."""
    count = min(max(round(footage.frame_count / footage.fps), FEWEST_SAMPLES), MOST_SAMPLES)
    samples = []
    for picture in footage.pictures(every=max(1, footage.frame_count // count)):
        samples.append(_faces(picture))
    size = np.array(picture.shape[1::-1])
    # A face that shows only once is a passer-by or a mistake.
    people = [person for person in _group(samples) if len(person) > 1 or len(samples) == 1]
    if not any(_together(one, other) for one, other in product(people, people)):
        # One person who moves, or several in turn.
        people = [{number: face for person in people for number, face in person.items()}] if people else []
        if not people or (_face_size(people[0]) > SMALL_FACE * size.max() and not always_crop):
            return [View(np.array([(0, 0), size]))]
    people = sorted(people, key=_face_size, reverse=True)[:MOST_PEOPLE]
    return [
        View(
            _around(person, SIGNING_SPACE, size),
            tuple(_around(other, HEAD, size) for other in people if _together(person, other)),
        )
        for person in people
    ]


def most_active(views: list[View], footage: Footage, trial: Callable[[View, int], Keypoints]) -> View:
    """`trial(view, n)` gives the keypoints of every nth frame."""

    def activity(view: View) -> float:
        found = trial(view, max(1, round(footage.fps / TRIAL_FPS), footage.frame_count // TRIAL_FRAMES))
        return signing_activity(found.xy, found.confidence, found.fps)

    return max(views, key=activity) if len(views) > 1 else views[0]


def _faces(picture: Picture) -> list[Box]:
    size = np.array(picture.shape[1::-1])
    tiles = [np.array([(0, 0), size])]
    if size.max() >= TILED_FROM:
        side = np.minimum(size, size.max() * 0.4).astype(int)
        counts = np.where(side < size, np.ceil(1.15 * size / side), 1).astype(int)
        starts = (np.linspace(0, last, count) for last, count in zip(size - side, counts, strict=True))
        tiles += [np.array([corner, corner + side]).astype(int) for corner in product(*starts)]
    faces: list[Box] = []
    for tile in tiles:
        part = View(tile).of(picture)
        for found in FAR_FACE.find(part, Region.whole(part)):
            face = tile[0] + as_xy(found.corners)
            if all(_apart(face, other) > 0.8 for other in faces):
                faces.append(face)
    return faces


def _group(samples: list[list[Box]]) -> list[Sightings]:
    people: list[Sightings] = []
    for number, faces in enumerate(samples):
        for face in faces:
            near = [(_apart(face, one[max(one)]), i) for i, one in enumerate(people) if number not in one]
            distance, nearest = min(near, default=(np.inf, 0))
            if distance < 1.2:
                people[nearest][number] = face
            else:
                people.append({number: face})
    return people


def _together(one: Sightings, other: Sightings) -> bool:
    return one is not other and bool(one.keys() & other.keys())


def _apart(face: Box, other: Box) -> float:
    """In sizes of the larger face."""
    return np.linalg.norm(face.mean(0) - other.mean(0)) / np.ptp([face, other], axis=1).max()


def _face_size(person: Sightings) -> float:
    return float(np.median(np.ptp(list(person.values()), axis=1)))


def _around(person: Sightings, margin: np.ndarray, size: np.ndarray) -> Box:
    corners = np.concatenate(list(person.values()))
    return (
        (np.array([corners.min(0), corners.max(0)]) + margin * _face_size(person)).clip(0, size).astype(int)
    )


def _inside(picture: Picture, box: Box) -> Picture:
    (left, top), (right, bottom) = box
    return picture[top:bottom, left:right]
