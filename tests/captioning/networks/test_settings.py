import pytest

from captioning.errors import UserError
from captioning.networks.settings import choose_settings
from captioning.networks.training.step import learning_rate, sampling_chance


def test_the_paper_presets_have_the_published_schedules():
    scn, s2vt = choose_settings("scn", "paper"), choose_settings("s2vt", "paper")
    rates = [learning_rate(scn, step, 10**5) for step in (0, 20_349, 20_350, 40_700)]
    assert rates == pytest.approx([4e-4, 4e-4, 4e-4 * 0.316, 4e-4 * 0.316**2])
    assert [sampling_chance(scn, e, 50) for e in (1, 10, 50)] == pytest.approx([0.008, 0.08, 0.4])
    assert sampling_chance(scn, 3, 3) == pytest.approx(0.4)
    assert (learning_rate(s2vt, 24_999, s2vt.steps), sampling_chance(s2vt, 1, 1)) == (0.01, 0)


def test_options_may_be_text_and_a_length_replaces_the_presets():
    settings = choose_settings("s2vt", "paper", {"epochs": "2", "meteor": "False", "clip": "5"})
    assert (settings.epochs, settings.steps, settings.meteor, settings.clip) == (2, 0, False, 5.0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": 3}, "no setting 'hidden'.*hidden_size"),
        ({"hidden_size": 2.5}, "hidden_size must be a whole number"),
        ({"hidden_size": 0}, "hidden_size must be 1 or more"),
        ({"beta": "nan"}, "beta must be 0 to 2"),
        ({"output_dropout": 1}, "output_dropout must be 0 to 0.95"),
        ({"sampling": "beam"}, "teacher or argmax or multinomial"),
        ({"meteor": "maybe"}, "true or false"),
        ({"epochs": 0}, "at least one epoch"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UserError, match=message):
        choose_settings("scn", options=options)
