import pytest

from captioning.errors import UserError
from captioning.prompted import local
from captioning.prompted.asking import Asker
from captioning.prompted.settings import DEFAULT_PROMPT, Ask, Prompting
from captioning.video.footage import Footage
from tests import needs


@pytest.fixture
def videos(coloured):
    return [Footage.of(path) for path in sorted(coloured.iterdir())]


def replies(
    model, videos, prompts=("describe", "describe the red dog", "a"), asker=None, **options
):
    asks = [Ask(prompt, video) for prompt, video in zip(prompts, videos, strict=False)]
    given = (asker or Asker()).replies(Prompting(model, **{"max_tokens": 6} | options), asks)
    return [given[ask] for ask in asks]


@pytest.mark.parametrize("beam", [1, 3])
def test_a_batch_gives_what_one_at_a_time_does(tiny_model, videos, beam):
    model = tiny_model("llava")
    alone = replies(model, videos, at_once=1, frames=2, beam=beam)
    assert replies(model, videos, at_once=2, frames=2, beam=beam) == alone
    assert len({reply.text for reply in alone}) > 1
    assert all(len(reply.text.split()) <= 6 for reply in alone)
    assert any(reply.cut_off for reply in alone)


def test_sampling_follows_its_seed(tiny_model, videos):
    model = tiny_model("llava")
    first, again, other = (replies(model, videos, temperature=2, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_replies_are_kept_until_the_weights_change(tiny_model, videos, monkeypatch):
    asker, loaded, load = Asker(), [], local.load_whole
    monkeypatch.setattr(local, "load_whole", lambda *given: loaded.append(1) or load(*given))
    model = tiny_model("llava")
    first = replies(model, videos, asker=asker)
    assert (replies(model, videos, asker=asker), len(loaded)) == (first, 1)
    assert replies(tiny_model("llava", seed=1), videos, asker=asker) != first


def test_a_video_that_cannot_be_read_fails_alone(tiny_model, videos, tmp_path):
    (tmp_path / "bad.mp4").write_text("no video")
    bad, good = replies(tiny_model("llava"), [Footage.of(tmp_path / "bad.mp4"), videos[0]])
    assert ("bad.mp4" in bad.failure, good.failure) == (True, "")


def test_a_model_that_takes_no_instructions_describes_one_frame(tiny_model, videos):
    model = tiny_model("blip")
    with pytest.raises(UserError, match="Give it 1 frame"):
        replies(model, videos)
    assert all(reply.text for reply in replies(model, videos, [DEFAULT_PROMPT] * 3, frames=1))
    begun = replies(model, videos, ["the red dog"] * 3, frames=1)
    assert [reply.text[:11] for reply in begun] == ["the red dog"] * 3


def test_another_kind_of_model_is_refused(tiny_model, videos):
    with pytest.raises(UserError, match="could not be loaded"):
        replies(tiny_model("entailment"), videos)


def test_smolvlm_sees_the_frames(videos):
    model = needs.model("HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    blue, _, red = videos
    asked = ["What colour is this? Answer in one word."] * 2
    given = replies(model, [blue, red], asked, frames=1, max_tokens=12)
    assert [reply.text.lower().rstrip(".").split()[-1] for reply in given] == ["blue", "red"]
    assert not any(reply.cut_off for reply in given)
