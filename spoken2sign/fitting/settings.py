"""What a fit weighs, as YAML sets it."""

from dataclasses import dataclass, fields

from spoken2sign.errors import InputError


@dataclass(frozen=True)
class Weights:
    """A factor on each term's energy. Zero switches the term off.

    Args:
        joint: Re-projected keypoints match the detected ones.
        depth: Bones follow the estimator's own depth, where it gives any.
        face: Jaw and expression follow the face's landmarks.
        pose: The pose prior.
        limits: Joints stay within their range.
        space: Wrists stay where people sign, in front of the body.
        shape: The body stays near the mean one.
        jaw: The jaw stays near closed.
        expression: The face stays near neutral.
        penetration: Hands stay out of the torso, the head and each other.
        contact: Hands that meet in the picture, or rest on the face, also touch in depth.
        unseen: An arm or hand that is out of sight goes to rest.
        upright: The spine stays upright.
        smooth: Joints move without jitter.
    """

    joint: float = 1.0
    depth: float = 1.0
    face: float = 1.0
    pose: float = 1.0
    limits: float = 1.0
    space: float = 1.0
    shape: float = 1.0
    jaw: float = 1.0
    expression: float = 1.0
    penetration: float = 1.0
    contact: float = 1.0
    unseen: float = 1.0
    upright: float = 1.0
    smooth: float = 1.0

    def __post_init__(self) -> None:
        for field in fields(self):
            if not 0 <= (weight := getattr(self, field.name)) <= 1e4:
                raise InputError(f"The weight {field.name} is {weight}. Give one from 0 (off) to 10000.")


@dataclass(frozen=True)
class Settings:
    """How detections are read.

    Args:
        outlier_scale: The Geman-McClure scale, in units of a keypoint's expected error.
        seen_confidence: An arm with no hand detected, and a wrist under this confidence, is out of sight.
        gap_seconds: A limb that is out of sight for no longer than this is bridged, not sent to rest.
        search: Try many starts for each arm and hand before the descent.
    """

    outlier_scale: float = 4.0
    seen_confidence: float = 0.25
    gap_seconds: float = 0.6
    search: bool = True

    def __post_init__(self) -> None:
        if not (self.outlier_scale > 0 and 0 <= self.seen_confidence <= 1 and 0 <= self.gap_seconds <= 60):
            raise InputError(
                f"{self} is out of range: outlier_scale is above 0, seen_confidence runs from 0 to 1, "
                "and gap_seconds from 0 to 60."
            )
