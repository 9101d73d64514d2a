"""Pretrained models' architectures, tiny and with random weights, and small videos to show them."""

import av
import numpy as np
import pytest

WORDS = "a the dog cat man runs sleeps cooks in park red blue describe . user : assistant".split()  # noqa: SIM905
SPECIAL = ["<pad>", "<s>", "</s>", "<unk>", "<image>"]
SMALL = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
}
TEXT = {
    **SMALL,
    "vocab_size": len(SPECIAL + WORDS),
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
VISION = {**SMALL, "image_size": 32, "patch_size": 16}
TEMPLATE = (
    "{% for part in messages[0].content %}{{ part.text or '<image>' }} {% endfor %} assistant :"
)
COLOURS = {"red": (200, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 200)}


def tokenizer():
    import tokenizers
    import transformers as hf

    numbers = {word: n for n, word in enumerate(SPECIAL + WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers, "<unk>"))
    words.normalizer = tokenizers.normalizers.Lowercase()
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    words.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> $B </s>", [("<s>", 1), ("</s>", 2)]
    )
    named = dict(zip(("pad_token", "bos_token", "eos_token", "unk_token"), SPECIAL, strict=False))
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=words, extra_special_tokens={"image_token": "<image>"}, **named
    )


def parts_of(kind):
    import transformers as hf

    pictures = hf.ViTImageProcessorPil(size={"height": 32, "width": 32})
    if kind == "siglip":
        text = TEXT | {"max_position_embeddings": 8}
        network = hf.SiglipModel(hf.SiglipConfig(text_config=text, vision_config=VISION))
        return network, tokenizer(), pictures
    if kind == "entailment":
        labels = dict(enumerate(["contradiction", "ENTAILMENT", "neutral"]))
        config = hf.BertConfig(**TEXT, id2label=labels, max_position_embeddings=260)
        return hf.BertForSequenceClassification(config), tokenizer()
    if kind == "blip":
        text = TEXT | {"sep_token_id": 2, "encoder_hidden_size": 16}
        config = hf.BlipConfig(text_config=text, vision_config=VISION, initializer_range=0.5)
        return hf.BlipForConditionalGeneration(config), hf.BlipProcessor(pictures, tokenizer())
    config = hf.LlavaConfig(
        vision_config=hf.CLIPVisionConfig(**VISION),
        text_config=hf.LlamaConfig(**TEXT),
        image_token_index=4,
    )
    processor = hf.LlavaProcessor(
        pictures, tokenizer(), 16, "default", TEMPLATE, num_additional_image_tokens=1
    )
    return hf.LlavaForConditionalGeneration(config), processor


@pytest.fixture
def tiny_model(tmp_path, monkeypatch, one_thread):
    """Saves one and gives its folder. It runs in fp32, on a GPU if there is one."""
    import torch

    from captioning.networks.hardware import Hardware

    exact = Hardware.best(bf16=False)
    monkeypatch.setattr(Hardware, "best", lambda: exact)

    def save(kind, seed=0):
        torch.manual_seed(seed)
        for part in parts_of(kind):
            part.save_pretrained(tmp_path / kind)
        return str(tmp_path / kind)

    return save


@pytest.fixture(scope="session")
def coloured(tmp_path_factory):
    """A folder of red.mp4, green.mp4 and blue.mp4."""
    folder = tmp_path_factory.mktemp("coloured")
    for name, colour in COLOURS.items():
        with av.open(str(folder / f"{name}.mp4"), "w") as container:
            stream = container.add_stream("libx264", rate=10)
            stream.width, stream.height, stream.pix_fmt = 96, 64, "yuv420p"
            for step in range(8):
                pixels = np.full((64, 96, 3), colour, np.uint8) + 5 * step
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            container.mux(stream.encode())
    return folder


def colour_of(picture):
    return list(COLOURS)[np.argmax(picture.getpixel((0, 0)))]
