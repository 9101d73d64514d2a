"""The demo, from a built wheel in an environment of its own, away from the checkout."""

import os
import re
import site
import subprocess
import sys
import sysconfig
import venv
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests import needs


@pytest.fixture
def installed(tmp_path):
    def run(*arguments):
        subprocess.run(
            [sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True
        )

    run("build", "--wheel", "--no-isolation", "--outdir", tmp_path, needs.ROOT)
    root = tmp_path / "environment"
    venv.create(root)
    folders = sysconfig.get_paths("venv", {"base": root, "platbase": root})
    python = Path(folders["scripts"]) / Path(sys.executable).name
    run("pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # This lends the dependencies. It does not lend the checkout, which only a .pth file names.
    (Path(folders["purelib"]) / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return Path(folders["scripts"]) / "dacap", Path(folders["purelib"])


@contextmanager
def running_demo(command, folder):
    environment = {
        **{key: value for key, value in os.environ.items() if not key.startswith(("DJ", "DATAB"))},
        "DACAP_HOME": str(folder / "home"),
        "HF_HUB_OFFLINE": "1",
        "PYTHONPATH": "",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with (
        (folder / "progress.txt").open("w") as progress,
        subprocess.Popen(
            [command, "demo", "--port", "0"],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=progress,
            text=True,
        ) as demo,
    ):
        try:
            links = []
            while len(links) < 2:
                line = demo.stdout.readline()
                assert line, (folder / "progress.txt").read_text()
                links += re.findall(r"http://\S+", line)
            yield links
        finally:
            demo.terminate()


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.long
def test_the_demo_runs_and_writes_nothing_into_its_install(installed, tmp_path):
    command, packages = installed
    before = contents(packages)
    with (
        running_demo(command, tmp_path) as (sign_in, rate),
        httpx.Client(follow_redirects=True, timeout=60, trust_env=False) as browser,
    ):
        results = browser.get(sign_in).raise_for_status()
        assert "simulated" in results.text.lower()
        for sheet in re.findall(r'href="(/static/[^"]+\.css)"', results.text) or ["/none"]:
            browser.get(results.url.join(sheet)).raise_for_status()
        assert "simulated" in browser.get(rate).raise_for_status().text.lower()
        api = results.url.join("/api/campaigns/1/results/")
        result = browser.get(api).raise_for_status().json()
    names = [system["name"] for system in result["systems"]]
    assert (set(names[:2]), names[2:]) == ({"S2VT", "SCN"}, ["lookalike", "random"])
    assert {verdict["kept"] for verdict in result["assessors"]} == {True, False}

    with running_demo(command, tmp_path):
        assert "Training" not in (tmp_path / "progress.txt").read_text()
    assert contents(packages) == before
