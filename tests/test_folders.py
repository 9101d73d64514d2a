import os
from pathlib import Path

from tests import needs


def test_no_folder_is_a_heap():
    for top in ("assessment", "captioning", "dacap", "static"):
        for folder, inner, files in os.walk(needs.ROOT / top):
            sources = [name for name in files if name.endswith((".py", ".js", ".css"))]
            if Path(folder).name not in ("commands", "migrations"):
                assert len(sources) <= 16, folder
            if top != "static" and set(inner) - {"__pycache__"}:
                assert len(set(sources) - {"__init__.py"}) <= 8, folder
