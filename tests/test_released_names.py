"""Programs written against version 0.1.0 keep working.

Each line of released_names.txt is one of its modules, with its classes, its functions and their
arguments, and its `__all__`. The three `entries` modules were the readers' inner parts, and keep
only their paths.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

LINES = Path(__file__).with_name("released_names.txt").read_text().splitlines()
RELEASED = {module: names for module, *names in map(str.split, LINES)}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_module_imports_with_its_names_and_arguments(path, db):
    module = import_module(path)
    for released in RELEASED[path]:
        name, *arguments = re.findall(r"[\w*]+", released)
        thing = getattr(module, name)
        if "(" in released:
            split = [*arguments, "*"].index("*")
            positional, keywords = arguments[:split], arguments[split + 1 :]
            signature = inspect.signature(thing)
            signature.bind(*positional, **dict.fromkeys(keywords))
            assert list(signature.parameters)[: len(positional)] == positional, name


def test_a_module_that_became_a_package_can_still_be_patched():
    from assessment.results import findings

    with mock.patch("assessment.results.FEW_CAPTIONS", 1):
        assert findings.FEW_CAPTIONS == 1
    assert findings.FEW_CAPTIONS > 1


def test_a_name_that_was_split_off_is_listed_and_can_be_patched():
    from assessment import campaigns
    from assessment.campaigns import sizing

    assert {"create_campaign", "extend_campaign"} <= set(campaigns.__all__)
    with mock.patch("assessment.campaigns.TYPICAL_VIDEO_SECONDS", 1):
        assert sizing.TYPICAL_VIDEO_SECONDS == 1
    assert campaigns.TYPICAL_VIDEO_SECONDS == 15
