"""SMPL-X's joints, and where the 133 COCO-WholeBody keypoints sit on its mesh."""

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "pinky")  # in the keypoints' order

JOINT_NAMES = (
    "pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle spine3 left_foot "
    "right_foot neck left_collar right_collar head left_shoulder right_shoulder left_elbow right_elbow "
    "left_wrist right_wrist jaw left_eye right_eye"
).split() + [
    f"{side}_{finger}{bone}"
    for side in SIDES
    for finger in ("index", "middle", "pinky", "ring", "thumb")
    for bone in (1, 2, 3)
]
JOINTS = {name: index for index, name in enumerate(JOINT_NAMES)}

PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 15, 15, 15] + [
    parent
    for wrist, first in ((20, 25), (21, 40))
    for knuckle in range(first, first + 15, 3)
    for parent in (wrist, knuckle, knuckle + 1)
]

# The ten expression directions of the open body. Licensed SMPL-X has unnamed ones.
EXPRESSION_NAMES = (
    "brows_up brows_down lids_closed eyes_wide smile pucker lips_pressed teeth corners_down cheeks_puffed"
).split()

FINGERTIP_VERTICES = {"left": (5361, 4933, 5058, 5169, 5286), "right": (8079, 7669, 7794, 7905, 8022)}


def _hand_sites(side: str) -> list[str | int]:
    sites: list[str | int] = [f"{side}_wrist"]
    for finger, tip in zip(FINGERS, FINGERTIP_VERTICES[side], strict=True):
        sites += [f"{side}_{finger}1", f"{side}_{finger}2", f"{side}_{finger}3", tip]
    return sites


# A joint's name or a vertex's number. The 68 face landmarks go between these lists, and come with the body.
SITES_BEFORE_FACE: list[str | int] = [
    *(9120, 9448, 9929, 6, 616),
    *(f"{side}_{part}" for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in SIDES),
    *(5770, 5780, 8846, 8463, 8474, 8635),
]
SITES_AFTER_FACE = _hand_sites("left") + _hand_sites("right")

# Where the `smplx` package lists the same points among its joints, with the face contour switched on.
COCO_IN_SMPLX = [
    *(55, 57, 56, 59, 58, 16, 17, 18, 19, 20, 21, 1, 2, 4, 5, 7, 8, 60, 61, 62, 63, 64, 65),
    *range(127, 144),
    *range(76, 127),
    *(20, 37, 38, 39, 66, 25, 26, 27, 67, 28, 29, 30, 68, 34, 35, 36, 69, 31, 32, 33, 70),
    *(21, 52, 53, 54, 71, 40, 41, 42, 72, 43, 44, 45, 73, 49, 50, 51, 74, 46, 47, 48, 75),
]
