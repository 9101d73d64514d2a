"""Every option of training. The commands, the form, the API and the job all read this."""

from dataclasses import dataclass
from typing import Annotated

from captioning.networks.settings import ModelName, Preset, Seed, Settings, choose_settings
from captioning.support.options import Option, options_of


@dataclass(frozen=True)
class TrainingOptions:
    """The train job also takes these by position, so a new one goes last."""

    model: ModelName
    name: Annotated[str, Option("Name", "Of the captioner, and of the systems that it makes.")]
    epochs: Annotated[
        int | None,
        Option("Epochs", "Default: the preset's, or more on a small dataset.", advanced=True),
    ] = None
    seed: Seed = Settings.seed
    preset: Preset = Settings.preset
    training_set: Annotated[
        str | None, Option("Training set", "Made by pruning. Default: all references.")
    ] = None
    backbone: Annotated[str | None, Option("Features", "Whose, where there are several.")] = None
    options: Annotated[
        dict[str, object] | None,
        Option("Other settings", "As in: hidden_size=512", flag="--set", pairs=True, advanced=True),
    ] = None
    replace: Annotated[
        bool, Option("Discard this dataset's captioner of the same name", advanced=True)
    ] = False

    def settings(self) -> Settings:
        """The preset's, with these changes. It refuses any that is out of bounds."""
        epochs = {} if self.epochs is None else {"epochs": self.epochs}
        changes = {"seed": self.seed, **epochs, **(self.options or {})}
        return choose_settings(self.model, self.preset, changes)


OPTIONS = options_of(TrainingOptions)
