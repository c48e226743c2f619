"""Each export is opened by the program or library that users open it with."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from PIL import Image

import spoken2sign
from spoken2sign import InputError, Look, Sentence
from spoken2sign.body.avatar import Avatar
from spoken2sign.export import SUFFIXES
from spoken2sign.export.formats import blender_frames
from spoken2sign.rendering import blender
from spoken2sign.rendering.frames import render_frames
from spoken2sign.rendering.framing import frame_signer
from spoken2sign.signing import Signing

NODE_MODULES = Path(sys.prefix) / "node_modules"
MARKUP = "</title></script><img src=x onerror=\"window.ran=1\"> --> & $title 'Größe' 你好?"
LOOK = Look(size=64)

# three.js comes with model-viewer, and is what skins the mesh there.
READ_GLB = """
import fs from "node:fs";
import validator from "gltf-validator";
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
const bytes = new Uint8Array(fs.readFileSync(process.argv[1]));
const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
const mixer = new AnimationMixer(scene), mesh = scene.getObjectByProperty("isSkinnedMesh", true);
mixer.clipAction(animations[0]).play();
const posed = JSON.parse(process.argv[2]).map((time) => {
  mixer.setTime(time);
  scene.updateMatrixWorld(true);
  const count = mesh.geometry.attributes.position.count;
  return Array.from({ length: count }, (_, n) => mesh.getVertexPosition(n, new Vector3()).toArray());
});
const { issues } = await validator.validateBytes(bytes);
console.log(JSON.stringify({ issues, posed, targets: Object.keys(mesh.morphTargetDictionary) }));
"""


def need(program, *packages):
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    if absent := [package for package in packages if not (NODE_MODULES / package).is_dir()]:
        pytest.skip(f"run `npm install --prefix {sys.prefix} {' '.join(absent)}`")
    return path


@pytest.fixture(scope="module")
def translation():
    return spoken2sign.translate([Sentence(MARKUP, "YOU fs-BO"), "The name."])


@pytest.fixture(scope="module")
def folder(translation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-place")
    translation.save(*(folder / f"süß 1{suffix}" for suffix in SUFFIXES), look=LOOK)
    return folder


def signed(translation):
    return [sign for sign in translation.signs if sign.kind != "skipped"]


def test_no_export_holds_a_path(folder):
    assert sorted(path.suffix for path in folder.iterdir()) == sorted(SUFFIXES)
    for path in folder.iterdir():
        for place in ("private-place", str(Path(spoken2sign.__file__).parent), ".partial"):
            assert place.encode() not in path.read_bytes()


def test_npz_plays_in_smplx(folder, translation, body, tmp_path):
    import smplx

    from spoken2sign.cli import main

    assert main(["body", "export", "-o", tmp_path / "SMPLX_NEUTRAL.npz"]) == 0
    arrays = dict(np.load(folder / "süß 1.npz"))
    assert arrays.pop("fps") == 25
    betas = torch.from_numpy(arrays.pop("betas"))[None]
    model = smplx.SMPLX(str(tmp_path / "SMPLX_NEUTRAL.npz"), use_pca=False, flat_hand_mean=True)
    theirs = model(betas=betas, **{name: torch.from_numpy(array[20:21]) for name, array in arrays.items()})
    torch.testing.assert_close(theirs.vertices, body.vertices(translation.motion[20:21]), atol=1e-4, rtol=0)


def test_films_have_every_frame(folder, translation):
    with av.open(str(folder / "süß 1.mp4")) as video:
        assert [frame.width for frame in video.decode(video=0)] == [64] * len(translation.motion)
    with Image.open(folder / "süß 1.gif") as gif:
        milliseconds = [gif.seek(frame) or gif.info["duration"] for frame in range(gif.n_frames)]
    assert sum(milliseconds) / 1000 == pytest.approx(translation.motion.seconds, abs=0.11)


def test_glb_is_valid_and_poses_as_we_do(translation, body, tmp_path):
    node = need("node", "gltf-validator", "three")
    torch.manual_seed(0)
    motion = translation.motion
    motion = replace(
        motion,
        pose_rotvecs=motion.pose_rotvecs + 0.1 * torch.randn(55, 3),
        expression=(motion.expression + torch.rand(10)).clamp(max=1),
        transl=0.1 * torch.randn_like(motion.transl),
        betas=torch.randn(10),
    )
    replace(translation, motion=motion).save(tmp_path / "a.glb")
    frames = [0, 19, 41]
    times = json.dumps([frame / motion.fps for frame in frames])
    command = [node, "--input-type=module", "-e", READ_GLB, tmp_path / "a.glb", times]
    read = json.loads(
        subprocess.run(command, cwd=NODE_MODULES.parent, capture_output=True, check=True).stdout
    )
    assert (read["issues"]["numErrors"], read["issues"]["numWarnings"]) == (0, 0), read["issues"]["messages"]
    assert "brows_up" in read["targets"]
    ours = Avatar.dress(body, betas=motion.betas).pose(motion[frames])
    assert np.linalg.norm(read["posed"] - ours, axis=-1).max() < 0.001


def test_pose_opens_in_pose_format_and_lies_on_the_video(folder, translation, body):
    from pose_format import Pose
    from pose_format.utils.generic import detect_known_pose_format, pose_normalization_info

    pose = Pose.read((folder / "süß 1.pose").read_bytes())
    assert detect_known_pose_format(pose) == "coco_wholebody_133"
    assert (pose.body.fps, pose.body.data.shape) == (25, (len(translation.motion), 1, 133, 3))
    motion, camera = frame_signer(translation.motion, body, LOOK)
    np.testing.assert_allclose(pose.body.data[:, 0, :, :2], camera.project(body.keypoints(motion)), atol=0.01)
    x, y, z = pose.body.data[round(25 * translation.signs[0].end) - 1, 0, 112 + 8]  # YOU's fingertip
    assert 0 < x < 64 and 0 < y < 64 and z < 0
    assert np.isfinite(pose.normalize(pose_normalization_info(pose.header)).body.data).all()


def test_vtt_opens_in_webvtt(folder, translation):
    import html

    import webvtt

    cues = [(html.unescape(cue.text), cue.start, cue.end) for cue in webvtt.read(folder / "süß 1.vtt")]
    assert [text for text, *_ in cues] == [MARKUP, "YOU", "BO", "The name.", "NAME"]
    name = translation.signs[-1]
    assert cues[-1][1:] == (f"00:00:{name.start:06.3f}", f"00:00:{name.end:06.3f}")


def test_eaf_opens_in_pympi(folder, translation):
    import pympi

    eaf = pympi.Elan.Eaf(str(folder / "süß 1.eaf"))
    expected = [
        (round(1000 * sign.start), round(1000 * sign.end), sign.gloss) for sign in signed(translation)
    ]
    assert eaf.get_annotation_data_for_tier("Gloss") == expected
    assert [value for *_, value in eaf.get_annotation_data_for_tier("Kind")] == ["sign", "spelled", "sign"]
    assert [value for *_, value in eaf.get_annotation_data_for_tier("Text")] == [MARKUP, "The name."]
    assert eaf.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./s%C3%BC%C3%9F%201.mp4"


def test_page_plays_in_chromium(folder, translation):
    chromium = need("chromium", "@google/model-viewer")
    playwright = pytest.importorskip("playwright.sync_api")
    library = (NODE_MODULES / "@google/model-viewer/dist/model-viewer.min.js").read_bytes()
    served, asked, errors = [library], [], []

    def answer(route):
        asked.append(route.request.url)
        route.fulfill(
            body=served[0], content_type="text/javascript", headers={"Access-Control-Allow-Origin": "*"}
        )

    with playwright.sync_playwright() as driver:
        flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 360, "height": 400}, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        page.route(re.compile("^http"), answer)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder / "süß 1.html").as_uri())
        page.wait_for_selector("#play:enabled")

        page.select_option("#speed", "0.5")
        for sign in signed(translation)[::-1]:
            page.fill("#time", f"{sign.start + 0.04:g}")
            assert page.text_content("#gloss") == sign.gloss
            assert page.evaluate("viewer.currentTime") == pytest.approx(sign.start + 0.04, abs=0.002)
        assert (page.text_content("#sentence"), page.title()) == (MARKUP, f"{MARKUP} The name."[:80].strip())
        assert page.evaluate("[window.ran, document.images.length, viewer.timeScale]") == [None, 0, 0.5]

        page.screenshot(path=folder.parent / "page.png")
        red, _, blue = np.array(Image.open(folder.parent / "page.png").convert("RGB"), int).T
        assert (red > blue + 30).sum() > 300, "no skin is in view"
        page.mouse.move(180, 100)
        page.mouse.down()
        page.mouse.move(120, 100)
        page.mouse.up()
        page.wait_for_function("viewer.getCameraOrbit().theta > 0.1")
        page.click("#play")
        page.wait_for_function(f"viewer.currentTime > {translation.signs[0].start + 0.1}")
        assert not errors
        assert [url.split("/npm/")[1] for url in asked] == [
            "@google/model-viewer@4.4.0/dist/model-viewer.min.js"
        ]

        served[0] += b"\n// not the pinned file"
        page.reload()
        assert "did not load" in page.text_content("#status")
        browser.close()


def test_a_failed_format_leaves_every_earlier_file(translation, tmp_path, monkeypatch):
    monkeypatch.setenv(blender.VARIABLE, "false")
    (tmp_path / "a.vtt").write_text("earlier")
    with pytest.raises(InputError, match="stopped after 0 of"):
        translation.save(tmp_path / "a.vtt", tmp_path / "a.mp4", renderer="blender")
    monkeypatch.setenv(blender.VARIABLE, str(tmp_path / "nothing"))
    with pytest.raises(InputError, match="no program"):
        translation.save(tmp_path / "a.mp4", renderer="blender")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.vtt", "earlier")]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_is_named_and_loses_nothing(folder, translation, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    (path := tmp_path / f"a{suffix}").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match=f"a{suffix} cannot be written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            translation.save(path, look=LOOK)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(path.name, "earlier")]


@pytest.mark.slow
def test_blender_draws_the_same_scene(translation, body, tmp_path):
    try:
        blender.blender_command()
    except InputError as error:
        pytest.skip(str(error))
    stills = Signing(translation.motion[[0, round(25 * translation.signs[1].start)]])
    look = Look(size=(160, 128), view=30, background="lime")
    ours, theirs = (np.array([*draw(stills, body, look)], int) for draw in (render_frames, blender_frames))
    covered = [frames[..., 1] - frames[..., 0] < 128 for frames in (ours, theirs)]
    assert (covered[0] ^ covered[1]).sum() < 0.1 * (covered[0][0] ^ covered[0][1]).sum() + 0.02 * covered[
        0
    ].sum()
    assert np.abs(ours - theirs)[covered[0]].mean() < 25

    replace(translation, motion=stills.motion).save(tmp_path / "a.mp4", look=look, renderer="blender")
    with av.open(str(tmp_path / "a.mp4")) as video:
        assert len(list(video.decode(video=0))) == 2
