"""A video or image-text model that transformers loads, shown a video's frames as images."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor
from transformers.models.auto.processing_auto import PROCESSOR_MAPPING

from captioning.errors import UserError
from captioning.networks.pretrained import load_whole, loading
from captioning.prompted.settings import DEFAULT_PROMPT, Ask, Prompting, Reply
from captioning.support.ahead import ahead
from captioning.support.memo import key_of

# Each model's switch for cutting a picture into tiles, which would multiply the frames.
TILING = ("do_image_splitting", "crop_to_patches", "do_pan_and_scan")


class LocalModel:
    def __init__(self, prompting: Prompting) -> None:
        self.prompting, name = prompting, prompting.model
        with loading(f"model {name}"):
            self._processor = _load_processor(name)
            self.network = load_whole(AutoModelForImageTextToText, name)
        self._tokenizer = self._processor.tokenizer
        self._tokenizer.padding_side = "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        if self.network.generation_config.pad_token_id is None:
            self.network.generation_config.pad_token_id = self._tokenizer.pad_token_id
        self._template = self._processor.chat_template or self._tokenizer.chat_template
        if not self._template and prompting.frames > 1:
            raise UserError(f"{name} describes one picture. Give it 1 frame (--frames).")

    def ask(
        self, asks: Sequence[Ask], keep: Callable[[Ask, Reply], None], report: Callable[[], None]
    ) -> None:
        chosen = self.prompting

        def frames(ask: Ask) -> Any:
            assert ask.footage
            return ask.footage.pictures(chosen.frames, chosen.frame_size)

        # The next batch's videos are decoded while the model runs.
        decoded = zip(asks, ahead(frames, asks, chosen.at_once), strict=True)
        while batch := list(islice(decoded, chosen.at_once)):
            pictures = {}
            for ask, result in batch:
                try:
                    pictures[ask] = result()
                except UserError as error:
                    keep(ask, Reply(failure=str(error)))
            for ask, reply in self._replies(pictures).items():
                keep(ask, reply)
            report()

    def _replies(self, pictures: dict[Ask, Any]) -> dict[Ask, Reply]:
        if not pictures:
            return {}
        try:
            return dict(zip(pictures, self._generate(pictures), strict=True))
        except torch.OutOfMemoryError as error:
            raise UserError(
                "The GPU ran out of memory. Caption fewer videos at once (--at-once), or show "
                "fewer frames. The captions so far are kept."
            ) from error
        except (IndexError, RuntimeError, TypeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise UserError(f"{self.prompting.model} failed on these frames: {cause}") from error

    @torch.inference_mode()
    def _generate(self, pictures: dict[Ask, Any]) -> list[Reply]:
        chosen, network = self.prompting, self.network
        inputs = self._inputs(pictures).to(network.device, network.dtype)
        sampling = {"temperature": chosen.temperature, "top_p": chosen.top_p, "top_k": 0}
        # A seed for each batch, or the same draws would come in every one.
        first = next(iter(pictures)).footage
        torch.manual_seed(int(key_of(chosen.seed, first and first.digest)[:8], 16))
        tokens = network.generate(
            **inputs,
            max_new_tokens=chosen.max_tokens,
            num_beams=chosen.beam,
            do_sample=bool(chosen.temperature),
            **sampling if chosen.temperature else {},
        )
        if self._template and not network.config.is_encoder_decoder:
            tokens = tokens[:, inputs["input_ids"].shape[1] :]
        ends = network.generation_config.eos_token_id or []
        ends = {
            network.generation_config.pad_token_id,
            *([ends] if isinstance(ends, int) else ends),
        }
        return [
            Reply(
                self._tokenizer.decode(row, skip_special_tokens=True).strip(),
                len(row) >= chosen.max_tokens and row[-1] not in ends,
            )
            for row in tokens.tolist()
        ]

    def _inputs(self, pictures: dict[Ask, Any]) -> Any:
        frames = list(pictures.values())
        if not self._template:
            # Such a model takes no instruction, but goes on from a caption's first words.
            starts = [ask.prompt for ask in pictures if ask.prompt != DEFAULT_PROMPT]
            return self._processor(
                images=[own[0] for own in frames], text=starts or None, return_tensors="pt"
            )
        texts = [
            self._tokenizer.apply_chat_template(
                [{"role": "user", "content": [*[{"type": "image"}] * len(own), _text(ask)]}],
                chat_template=self._template,
                add_generation_prompt=True,
                tokenize=False,
            )
            for ask, own in pictures.items()
        ]
        start = self._tokenizer.bos_token
        return self._processor(
            images=frames,
            text=texts,
            padding=True,
            add_special_tokens=not (start and texts[0].startswith(start)),
            return_tensors="pt",
        )


def _text(ask: Ask) -> dict[str, str]:
    return {"type": "text", "text": ask.prompt}


def _load_processor(name: str) -> Any:
    try:
        processor = AutoProcessor.from_pretrained(name, trust_remote_code=False)  # type: ignore[no-untyped-call]
    except ImportError as lack:
        try:
            processor = _without_video_part(name)
        except (KeyError, TypeError, ValueError):
            raise lack from None
    if not hasattr(processor, "image_processor"):
        raise ValueError("it has no processor for pictures and text.")
    images = processor.image_processor
    for switch in TILING:
        if hasattr(images, switch):
            setattr(images, switch, False)
    # SmolVLM would first enlarge each frame to the size of all its tiles.
    images.size = getattr(images, "max_image_size", None) or images.size
    return processor


def _without_video_part(name: str) -> Any:
    """A processor's part for video files needs torchvision, and frames as images do not need it."""
    whole: Any = PROCESSOR_MAPPING[type(AutoConfig.from_pretrained(name, trust_remote_code=False))]
    parts = [part for part in whole.get_attributes() if part != "video_processor"]
    less: Any = type(whole.__name__, (whole,), {"get_attributes": staticmethod(lambda: parts)})
    return less.from_pretrained(name, trust_remote_code=False, video_processor=None)
