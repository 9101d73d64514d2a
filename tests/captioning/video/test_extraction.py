import json
from importlib.util import find_spec

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from captioning.errors import UserError
from captioning.networks.hardware import Hardware
from captioning.video.extraction import Extractor, FeatureSettings
from tests import needs
from tests.footage import numbered, quarters, read_video, write_video

SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
TEXT = {**SMALL, "intermediate_size": 16, "vocab_size": 8, "bos_token_id": 0, "eos_token_id": 1}
VISION = {**SMALL, "intermediate_size": 16, "image_size": 32, "patch_size": 16}
PROCESSING = {
    "image_processor_type": "ViTImageProcessor",
    "size": {"height": 32, "width": 32},
    "image_mean": [0.4, 0.5, 0.6],
    "image_std": [0.2, 0.3, 0.4],
}
MODELS = {
    "vit": lambda: hf.ViTForImageClassification(hf.ViTConfig(**VISION)),
    "mae": lambda: hf.ViTMAEModel(hf.ViTMAEConfig(**VISION)),
    "resnet": lambda: hf.ResNetForImageClassification(
        hf.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])
    ),
    "siglip": lambda: hf.SiglipModel(hf.SiglipConfig(text_config=TEXT, vision_config=VISION)),
    "clip": lambda: hf.CLIPModel(
        hf.CLIPConfig(text_config=TEXT, vision_config=VISION, projection_dim=16)
    ),
    "videomae": lambda: hf.VideoMAEForVideoClassification(
        hf.VideoMAEConfig(**VISION, num_frames=4)
    ),
    "timesformer": lambda: hf.TimesformerModel(hf.TimesformerConfig(**VISION, num_frames=4)),
    "vivit": lambda: hf.VivitForVideoClassification(hf.VivitConfig(**VISION, num_frames=4)),
    "vjepa2": lambda: hf.VJEPA2Model(
        hf.VJEPA2Config(
            **SMALL,
            crop_size=32,
            frames_per_clip=4,
            pred_hidden_size=16,
            pred_num_attention_heads=2,
            pred_num_hidden_layers=1,
        )
    ),
    "xclip": lambda: hf.XCLIPModel(
        hf.XCLIPConfig(
            text_config=TEXT,
            vision_config={**VISION, "num_frames": 4, "mit_hidden_size": 16},
            projection_dim=16,
        )
    ),
}


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(Hardware, "best", lambda: Hardware(torch.device("cpu")))


@pytest.fixture
def tiny(tmp_path):
    def save(kind):
        torch.manual_seed(0)
        MODELS[kind]().save_pretrained(tmp_path / kind)
        (tmp_path / kind / "preprocessor_config.json").write_text(json.dumps(PROCESSING))
        return str(tmp_path / kind)

    return save


@pytest.fixture
def video(tmp_path):
    pictures = np.random.default_rng(0).integers(0, 256, (20, 32, 32, 3), np.uint8)
    return write_video(tmp_path / "a.mp4", list(pictures))


def normalised(video, numbers):
    pictures = np.array([picture for _, picture in read_video(video)])[numbers] / 255
    pixels = (pictures - PROCESSING["image_mean"]) / PROCESSING["image_std"]
    return torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)


@pytest.mark.parametrize("kind", MODELS)
def test_each_kind_of_network_gives_the_same_rows_on_every_load(tiny, video, kind):
    settings = FeatureSettings(tiny(kind), frames=3)
    features = Extractor(settings)(video)
    assert (features.shape, features.dtype) == ((3, 16), np.float32)
    assert not np.allclose(features[0], features[1], atol=1e-4)
    np.testing.assert_allclose(Extractor(settings)(video), features, atol=1e-5)


@pytest.mark.parametrize(
    ("sampling", "numbers"),
    [({"frames": 2}, [5, 15]), ({"every": 7}, [0, 7, 14]), ({"every": 1}, list(range(20)))],
)
def test_an_image_backbone_gives_its_pooled_output_for_each_frame(tiny, video, sampling, numbers):
    folder = tiny("siglip")
    tower = hf.SiglipModel.from_pretrained(folder).vision_model
    expected = tower(normalised(video, numbers)).pooler_output.detach()
    features = Extractor(FeatureSettings(folder, **sampling))(video)
    np.testing.assert_allclose(features, expected, atol=1e-4)


def test_the_mean_of_joined_streams_is_equation_3(tiny, video):
    image, motion = tiny("resnet"), tiny("videomae")
    clip = normalised(video, [2, 7, 12, 17])[None]
    e = hf.VideoMAEModel.from_pretrained(motion)(clip).last_hidden_state[0].mean(dim=0).detach()
    r = Extractor(FeatureSettings(image, frames=5))(video).mean(axis=0)
    joined = Extractor(FeatureSettings(image, motion, frames=5))(video)
    assert joined.shape == (5, 32)
    np.testing.assert_allclose(joined.mean(axis=0), np.concatenate([r, e]), atol=1e-4)


def test_a_video_backbone_gets_a_clip_from_each_part(tiny, video):
    folder = tiny("videomae")
    clips = normalised(video, [0, 4, 8, 12, 16, 17, 18, 19]).unflatten(0, (2, 4))
    expected = hf.VideoMAEModel.from_pretrained(folder)(clips).last_hidden_state.mean(dim=1)
    features = Extractor(FeatureSettings(folder, every=16))(video)
    np.testing.assert_allclose(features, expected.detach(), atol=1e-4)


def test_bf16_stays_close(tiny, video, monkeypatch):
    settings = FeatureSettings(tiny("siglip"))
    exact = Extractor(settings)(video)
    monkeypatch.setattr(Hardware, "best", lambda: Hardware(torch.device("cpu"), bf16=True))
    rounded = Extractor(settings)(video)
    assert rounded.dtype == np.float32
    assert 0 < np.linalg.norm(rounded - exact) / np.linalg.norm(exact) < 0.03


def test_a_real_backbone_matches_its_own_documented_use(tmp_path):
    name = needs.model("facebook/dinov2-small")
    path = write_video(tmp_path / "a.mp4", [quarters()])
    processor = AutoImageProcessor.from_pretrained(name, backend="pil")
    inputs = processor(Image.fromarray(read_video(path)[0][1]), return_tensors="pt")
    expected = hf.AutoModel.from_pretrained(name)(**inputs).pooler_output.detach()
    np.testing.assert_allclose(
        Extractor(FeatureSettings(name, frames=1))(path), expected, atol=1e-3
    )


def test_weights_that_are_missing_or_nan_are_refused(tiny, video):
    folder = tiny("mae")
    weights = load_file(f"{folder}/model.safetensors")
    weights["layernorm.bias"] = torch.full((16,), torch.nan)
    save_file(weights, f"{folder}/model.safetensors")
    with pytest.raises(UserError, match=r"gave NaN features for a\.mp4"):
        Extractor(FeatureSettings(folder))(video)
    del weights["layernorm.bias"]
    save_file(weights, f"{folder}/model.safetensors")
    with pytest.raises(UserError, match=r"^The backbone \S+ lacks the weights layernorm\.bias"):
        Extractor(FeatureSettings(folder))


def test_what_is_no_backbone_is_named(tmp_path, video):
    with pytest.raises(UserError, match=r"The backbone \S+nowhere could not be loaded"):
        Extractor(FeatureSettings(str(tmp_path / "nowhere")))
    hf.BertModel(hf.BertConfig(**TEXT)).save_pretrained(tmp_path / "bert")
    with pytest.raises(UserError, match=r"The backbone \S+bert could not be loaded"):
        Extractor(FeatureSettings(str(tmp_path / "bert")))


def test_pixels_takes_blank_and_single_frames(tmp_path):
    features = Extractor(FeatureSettings("pixels", frames=1))(
        write_video(tmp_path / "a.mp4", numbered(1))
    )
    assert features.shape == (1, 276)


def test_settings_survive_json_and_a_change_of_directory(tiny, tmp_path, monkeypatch):
    folder = tiny("vit")
    monkeypatch.chdir(tmp_path)
    stored = json.dumps(FeatureSettings("vit", "pixels", frames=3, every=10).to_dict())
    monkeypatch.undo()
    settings = FeatureSettings.from_dict(json.loads(stored))
    assert settings == FeatureSettings(folder, "pixels", every=10)
    assert str(settings) == f"{folder}+pixels@every10"


@pytest.mark.parametrize("given", [{"frames": 0}, {"every": 0}, {"backbone": " "}])
def test_senseless_settings_are_refused(given):
    with pytest.raises(UserError):
        FeatureSettings(**given)


def test_a_timm_backbone_without_timm_says_what_to_install(tmp_path):
    if find_spec("timm"):
        pytest.skip("timm is installed")
    config = {"architecture": "vgg16", "num_classes": 1000, "pretrained_cfg": {}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match=r"needs timm\. Run `pip install '\.\[timm"):
        Extractor(FeatureSettings(str(tmp_path)))
