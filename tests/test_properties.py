"""Seeded properties of rotations and of saving. Alignment's and stitching's are beside their other tests."""

import roma
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spoken2sign import Dictionary, Motion
from spoken2sign.dictionary.store import Take
from spoken2sign.fitting.prior import PARTS, Prior
from spoken2sign.fitting.prior_learning import learn_prior
from spoken2sign.tables import read_table, write_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
# What `read_table` keeps as it is: it strips cells, and makes their letters composed.
cells = st.text('aäß字😀 ,;|"#/$+\n', min_size=1, max_size=12).map(str.strip).filter(bool)


@st.composite
def motions(draw):
    """With rotations from none to over a whole turn."""
    random = torch.Generator().manual_seed(draw(st.integers(0, 2**31)))
    frames, reach = draw(st.integers(1, 12)), draw(st.sampled_from([0.0, 1e-4, 1.0, 4.0]))
    shapes = [(frames, 55, 3), (frames, 10), (frames, 3), (10,)]
    pose, *others = (torch.randn(shape, generator=random) for shape in shapes)
    pose[:, 23:25] = 0  # a motion file has no eyes
    return Motion(reach * pose, *others, draw(st.sampled_from([12.5, 25.0, 29.97, 60.0])))


def angles_between(one, other):
    return roma.rotvec_geodesic_distance(one.pose_rotvecs.double(), other.pose_rotvecs.double())


def assert_same(one, other):
    assert one.fps == other.fps
    for field in ("pose_rotvecs", "expression", "transl", "betas"):
        assert torch.equal(getattr(one, field), getattr(other, field))


@seeded
@given(motions())
def test_mirroring_twice_changes_nothing(motion):
    assert_same(motion.mirrored().mirrored(), motion)


@seeded
@given(motions(), motions(), st.floats(0, 1))
def test_a_blend_lies_on_the_shortest_way(first, second, share):
    first, second = first[:1], second[:1]
    between, whole = first.blend(second, torch.tensor([share])), angles_between(first, second)
    assert torch.allclose(angles_between(first, between), share * whole, atol=5e-3)
    assert torch.allclose(angles_between(between, second), (1 - share) * whole, atol=5e-3)


@seeded
@given(motions())
def test_a_motion_file_gives_back_its_motion(tmp_path_factory, motion):
    motion.save(path := tmp_path_factory.mktemp("motion") / "motion.npz")
    assert_same(Motion.load(path), motion)


@seeded
@given(st.dictionaries(cells, motions(), min_size=1, max_size=4))
def test_a_dictionary_gives_back_its_signs(tmp_path_factory, body, signs):
    with Dictionary.writing(folder := tmp_path_factory.mktemp("signs"), "gsg", "de", body) as dictionary:
        for gloss, motion in signs.items():
            dictionary.put(gloss, "1", [(Take(gloss, gloss), motion)])
    loaded = Dictionary.load(folder)
    assert sorted(loaded.glosses()) == sorted(signs)
    for gloss, motion in signs.items():
        [take] = loaded.takes(gloss)
        assert_same(loaded.motion(take), motion)


@seeded
@given(st.lists(st.tuples(cells, cells), max_size=5))
def test_a_table_gives_back_its_cells(tmp_path_factory, rows):
    write_table(path := tmp_path_factory.mktemp("table") / "table.csv", ("file", "gloss"), rows)
    assert [(row["file"], row["gloss"]) for row in read_table(path, ("file", "gloss"))] == rows


@settings(seeded, max_examples=8)
@given(motions())
def test_a_prior_file_gives_back_its_prior(tmp_path_factory, body, motion):
    prior = learn_prior(dict.fromkeys(PARTS, motion.pose_rotvecs), body)
    prior.save(path := tmp_path_factory.mktemp("prior") / "prior.npz")
    loaded = Prior.load(path).to_arrays()
    assert all((loaded[name] == array).all() for name, array in prior.to_arrays().items())
