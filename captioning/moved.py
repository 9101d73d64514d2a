"""Every module path of version 0.1.0 still imports: this is where each one went.

dacap's own code uses the new paths.
"""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MOVED = {
    "assessment.assessors": "assessment.collection.admission",
    "assessment.campaigns": "assessment.campaigns.creating",
    "assessment.commits": "assessment.collection.group_commit",
    "assessment.copying": "assessment.campaigns.sample",
    "assessment.crowds.paying": "assessment.crowds.pay.approval",
    "assessment.crowds.shape": "assessment.crowds.interface",
    "assessment.estimating": "assessment.campaigns.estimate",
    "assessment.examples": "assessment.results.examples",
    "assessment.formats.frames": "assessment.formats.numbered_rows",
    "assessment.frames": "assessment.collection.dataframes",
    "assessment.jobs": "assessment.results.metric_jobs",
    "assessment.method.batches": "assessment.method.bulk_tests",
    "assessment.method.captions": "assessment.method.ranking.caption_scores",
    "assessment.method.controls": "assessment.method.hits.controls",
    "assessment.method.degrading": "assessment.method.hits.degrading",
    "assessment.method.dice": "assessment.method.hits.seeds",
    "assessment.method.display": "assessment.method.text.display",
    "assessment.method.words": "assessment.method.text.words",
    "assessment.method.evidence": "assessment.method.quality.evidence",
    "assessment.method.halves": "assessment.method.ranking.split_half",
    "assessment.method.items": "assessment.method.hits.items",
    "assessment.method.layout": "assessment.method.hits.layout",
    "assessment.method.mismatches": "assessment.method.hits.mismatches",
    "assessment.method.notes": "assessment.method.ranking.notes",
    "assessment.method.planning": "assessment.method.planning.sample_size",
    "assessment.method.positions": "assessment.method.hits.positions",
    "assessment.method.ranking": "assessment.method.ranking.significance",
    "assessment.method.ratings": "assessment.method.rating_arrays",
    "assessment.method.reliability": "assessment.method.quality.reliability",
    "assessment.method.shares": "assessment.method.hits.allocation",
    "assessment.method.signs": "assessment.method.quality.advisory_signs",
    "assessment.method.simulated": "assessment.method.quality.personas",
    "assessment.method.trust": "assessment.method.ranking.metric_correlation",
    "assessment.method.uncertainty": "assessment.method.ranking.uncertainty",
    "assessment.offering": "assessment.collection.offering",
    "assessment.rating": "assessment.collection.saving",
    "assessment.reports": "assessment.results.reports",
    "assessment.reports.drawing": "assessment.results.reports.drawing",
    "assessment.reports.exports": "assessment.results.reports.exports",
    "assessment.reports.figures": "assessment.results.reports.figures",
    "assessment.reports.paragraph": "assessment.results.reports.paragraph",
    "assessment.reports.tables": "assessment.results.reports.tables",
    "assessment.reports.text": "assessment.results.reports.text",
    "assessment.results": "assessment.results.findings",
    "assessment.reviewing": "assessment.collection.verdicts",
    "assessment.simulating": "assessment.collection.simulation",
    "assessment.site.content": "assessment.collection.content",
    "assessment.site.practice": "assessment.collection.practice",
    "assessment.site.texts": "assessment.collection.texts",
    "assessment.steering": "assessment.campaigns.administration",
    "assessment.tallies": "assessment.collection.tallies",
    "assessment.watching": "assessment.campaigns.progress",
    "captioning.browsing": "captioning.datasets.browsing",
    "captioning.children": "captioning.support.subprocesses",
    "captioning.datasets": "captioning.datasets.queries",
    "captioning.deleting": "captioning.datasets.deleting",
    "captioning.features": "captioning.captioners.feature_sets",
    "captioning.formats.archives": "captioning.formats.files.archives",
    "captioning.formats.delimited": "captioning.formats.files.delimited",
    "captioning.formats.entries": "captioning.formats.records.entries",
    "captioning.formats.features": "captioning.formats.feature_files",
    "captioning.formats.json_entries": "captioning.formats.records.documents",
    "captioning.formats.json_files": "captioning.formats.files.json_files",
    "captioning.formats.spreadsheet": "captioning.formats.files.spreadsheet",
    "captioning.formats.table_entries": "captioning.formats.records.rows",
    "captioning.formats.tables": "captioning.formats.files.tables",
    "captioning.formats.text": "captioning.formats.files.text",
    "captioning.formats.workbooks": "captioning.formats.files.workbooks",
    "captioning.generating": "captioning.captioners.generating",
    "captioning.imported_scores": "captioning.scores.imported_scores",
    "captioning.importing": "captioning.datasets.importing",
    "captioning.importing_videos": "captioning.datasets.importing_videos",
    "captioning.media": "captioning.datasets.media",
    "captioning.metrics.bleu": "captioning.metrics.ngrams.bleu",
    "captioning.metrics.bootstrap": "captioning.metrics.analysis.bootstrap",
    "captioning.metrics.cider": "captioning.metrics.ngrams.cider",
    "captioning.metrics.correlation": "captioning.metrics.analysis.correlation",
    "captioning.metrics.java": "captioning.metrics.ngrams.java",
    "captioning.metrics.meteor": "captioning.metrics.ngrams.meteor",
    "captioning.metrics.ngrams": "captioning.metrics.ngrams.index",
    "captioning.metrics.rouge": "captioning.metrics.ngrams.rouge",
    "captioning.metrics.stanford": "captioning.metrics.ngrams.stanford",
    "captioning.metrics.tables": "captioning.metrics.analysis.tables",
    "captioning.metrics.tokenizer": "captioning.metrics.ngrams.tokenizer",
    "captioning.networks.averaging": "captioning.networks.training.averaging",
    "captioning.networks.batches": "captioning.networks.models.batches",
    "captioning.networks.building": "captioning.networks.models.building",
    "captioning.networks.condensing": "captioning.networks.training.condensing",
    "captioning.networks.consensus": "captioning.networks.training.consensus",
    "captioning.networks.examples": "captioning.networks.training.examples",
    "captioning.networks.learner": "captioning.networks.training.step",
    "captioning.networks.loss": "captioning.networks.training.loss",
    "captioning.networks.model": "captioning.networks.models.captioner",
    "captioning.networks.network": "captioning.networks.models.network",
    "captioning.networks.noise": "captioning.networks.seeds",
    "captioning.networks.packing": "captioning.networks.models.packing",
    "captioning.networks.prefixes": "captioning.networks.models.prefix_tree",
    "captioning.networks.pruning": "captioning.networks.training.pruning",
    "captioning.networks.recurrence": "captioning.networks.models.recurrence",
    "captioning.networks.s2vt": "captioning.networks.models.s2vt",
    "captioning.networks.scn": "captioning.networks.models.scn",
    "captioning.networks.search": "captioning.networks.models.search",
    "captioning.networks.selection": "captioning.networks.training.selection",
    "captioning.networks.tagger": "captioning.networks.models.tagger",
    "captioning.networks.training": "captioning.networks.training.run",
    "captioning.networks.vocabulary": "captioning.networks.models.vocabulary",
    "captioning.progress": "captioning.support.progress",
    "captioning.pruning": "captioning.captioners.training_sets",
    "captioning.remembering": "captioning.support.cache",
    "captioning.scoring": "captioning.scores.stored_scores",
    "captioning.shards": "captioning.captioners.feature_shards",
    "captioning.significance": "captioning.support.significance",
    "captioning.storage": "captioning.support.storage",
    "captioning.terminal": "captioning.support.terminal",
    "captioning.training": "captioning.captioners.training",
    "captioning.uploading": "captioning.datasets.uploading",
    "captioning.video.features": "captioning.video.extraction",
    "dacap.address": "dacap.home.address",
    "dacap.api.assessors": "dacap.api.campaigns.assessors",
    "dacap.api.campaign_shapes": "dacap.api.campaigns.serializers",
    "dacap.api.campaigns": "dacap.api.campaigns.views",
    "dacap.api.contents": "dacap.api.datasets.contents",
    "dacap.api.datasets": "dacap.api.datasets.views",
    "dacap.api.platforms": "dacap.api.campaigns.platforms",
    "dacap.api.recruiting": "dacap.api.campaigns.recruiting",
    "dacap.api.results": "dacap.api.campaigns.results",
    "dacap.backup": "dacap.home.backup",
    "dacap.backup.tables": "dacap.home.backup.tables",
    "dacap.cache": "dacap.home.cache",
    "dacap.checks": "dacap.home.checks",
    "dacap.command": "dacap.management.command",
    "dacap.database": "dacap.home.database",
    "dacap.database.base": "dacap.home.database.base",
    "dacap.health": "dacap.server.health",
    "dacap.home": "dacap.home.folder",
    "dacap.middleware": "dacap.server.middleware",
    "dacap.pages.assessors": "dacap.pages.campaigns.assessors",
    "dacap.pages.campaign_settings": "dacap.pages.campaigns.settings",
    "dacap.pages.campaigns": "dacap.pages.campaigns.overview",
    "dacap.pages.captioners": "dacap.pages.datasets.captioners",
    "dacap.pages.curves": "dacap.pages.datasets.curves",
    "dacap.pages.datasets": "dacap.pages.datasets.contents",
    "dacap.pages.new_campaign": "dacap.pages.campaigns.creating",
    "dacap.pages.platforms": "dacap.pages.campaigns.platforms",
    "dacap.pages.recruiting": "dacap.pages.campaigns.recruiting",
    "dacap.pages.results": "dacap.pages.campaigns.results",
    "dacap.pages.uploads": "dacap.pages.datasets.uploads",
    "dacap.server": "dacap.server.serving",
    "dacap.signin": "dacap.accounts.signin",
    "dacap.study": "dacap.studies.training_data",
    "dacap.throttle": "dacap.server.rate_limits",
    "dacap.tokens": "dacap.accounts.tokens",
}

# Where a module was split, the names that did not go where `MOVED` says.
SPLIT_OFF = {
    "assessment.campaigns": {
        "TYPICAL_VIDEO_SECONDS": "assessment.campaigns.sizing",
        "extend_campaign": "assessment.campaigns.extending",
        "seconds_per_item": "assessment.campaigns.sizing",
    },
}

_first_values: dict[tuple[ModuleType, str], Any] = {}


def _became_a_package(path: str) -> bool:
    return MOVED[path].startswith(f"{path}.")


class _OldPaths(MetaPathFinder, Loader):
    """Imports an old path as the very module that it is now."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED and not _became_a_package(name) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


class _FormerModule(ModuleType):
    """A package whose other names, to read or to set, are those of the module that it replaced.

    They are looked up on use, since importing that module at once would bring in Django or torch.
    """

    def __getattr__(self, name: str) -> Any:
        # `from package import module` asks here first, which must not import anything else.
        if name != "__all__" and (name.startswith("__") or self._is_submodule(name)):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        former = self._home_of(name)
        if name == "__all__":
            public = [key for key in vars(former) if not key.startswith("_")]
            return [*getattr(former, name, public), *SPLIT_OFF.get(self.__name__, ())]
        return getattr(former, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or self._is_submodule(name):
            super().__setattr__(name, value)
        else:
            former = self._home_of(name)
            _first_values.setdefault((former, name), getattr(former, name, None))
            setattr(former, name, value)

    def __delattr__(self, name: str) -> None:
        """This is how `mock.patch` undoes a name that it did not find in the package itself."""
        former = self._home_of(name)
        setattr(former, name, _first_values.pop((former, name)))

    def _home_of(self, name: str) -> ModuleType:
        return import_module(SPLIT_OFF.get(self.__name__, {}).get(name, MOVED[self.__name__]))

    def _is_submodule(self, name: str) -> bool:
        return PathFinder.find_spec(name, self.__path__) is not None


def keep_old_paths() -> None:
    sys.meta_path.insert(0, _OldPaths())


def forward_names(package: str) -> None:
    sys.modules[package].__class__ = _FormerModule
