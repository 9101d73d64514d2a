"""Other machines than this one, by stand-ins."""

import json
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from captioning.jobs import start_job
from captioning.models import Dataset
from tests import needs
from tests.jobs import run_waiting_jobs
from tests.services import environment_for, run_dacap


def wanted_on(sys_platform, platform_machine, platform_release):
    """What run.py asks pip for there, by package."""
    machine = dict(locals())
    project = tomllib.loads((needs.ROOT / "pyproject.toml").read_text())["project"]
    pins = (needs.ROOT / "requirements.txt").read_text().splitlines()
    wanted = {}
    for line in project["dependencies"] + [pin for pin in pins if not pin.startswith("#")]:
        one = Requirement(line)
        if not one.marker or one.marker.evaluate(machine):
            wanted[one.name] = one.specifier & wanted.get(one.name, "")
    return wanted


def test_each_machine_is_asked_only_for_what_has_a_wheel_there():
    linux = wanted_on("linux", "x86_64", "6.22.0-generic")
    assert all("==" in str(versions) for versions in linux.values())
    assert wanted_on("win32", "AMD64", "11") == wanted_on("darwin", "arm64", "23.6.0") == linux
    assert linux.keys() - wanted_on("darwin", "x86_64", "22.6.0") == {"torch", "transformers"}
    macos_13 = wanted_on("darwin", "arm64", "22.6.0")
    assert list(macos_13["av"].filter(["15.1.0", "16.0.0"])) == ["15.1.0"]
    assert "2.11.0" in macos_13["torch"]


def test_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "系统.json").write_text(json.dumps({"a": "a cat", "b": "a dog"}))
    (tmp_path / "references.json").write_text(json.dumps({"a": ["a cat"], "b": ["the dog"]}))
    environment = environment_for(tmp_path, PYTHONIOENCODING="cp1252")
    options = ["--references", tmp_path / "references.json", "--metrics", "cider"]
    scored = run_dacap(environment, "metrics", tmp_path / "系统.json", *options)
    assert "系统" in scored.stdout, scored.stderr
    assert "没有" in run_dacap(environment, "metrics", tmp_path / "没有.json", *options).stderr


@pytest.fixture
def no_torch(tmp_path):
    """The environment of a machine where neither torch nor transformers can be imported."""
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "from importlib.machinery import PathFinder\n"
        "class Finder(PathFinder):\n"
        "    @classmethod\n"
        "    def find_spec(cls, name, *rest):\n"
        "        if name not in ('torch', 'transformers'):\n"
        "            return super().find_spec(name, *rest)\n"
        "sys.meta_path[sys.meta_path.index(PathFinder)] = Finder\n"
    )
    return environment_for(tmp_path / "home", PYTHONPATH=str(tmp_path))


def test_without_torch_the_demo_is_rated_and_ranked_and_training_says_why_not(no_torch):
    build = "from dacap.demo.building import build_demo; build_demo()"
    built = run_dacap(no_torch, "shell", "-c", build)
    assert built.returncode == 0, built.stderr
    results = json.loads(run_dacap(no_torch, "results", "demo", "--json").stdout)
    assert [system["name"] for system in results["systems"]] == ["lookalike", "random"]
    refused = run_dacap(no_torch, "train", "demo", "--model", "scn", "--name", "mine")
    assert refused.stderr.startswith("dacap: This needs torch, which is not installed.")


def test_without_torch_a_job_says_why_not(db, settings, monkeypatch):
    settings.JOB_KINDS = {"needy": {"function": f"{__name__}.needy"}}
    monkeypatch.setitem(sys.modules, "torch", None)
    dataset = Dataset.objects.create(name="clips")
    for module in ("torch", "misspelt"):
        start_job("needy", dataset, module=module)
    lacking, faulty = run_waiting_jobs()
    assert lacking.message.startswith("This needs torch, which is not installed.")
    assert faulty.message == "ModuleNotFoundError: No module named 'misspelt'"


def needy(dataset, progress, module):
    __import__(module)


def test_compose_passes_on_every_setting_in_the_manual():
    manual = (needs.ROOT / "docs/reference/server.md").read_text(encoding="utf-8")
    rows = [row for row in manual.splitlines() if row.startswith("| `D")]
    settings = {name for row in rows for name in row.split("|")[1].split("`")[1::2]}
    compose = yaml.safe_load((needs.ROOT / "deploy/compose.yaml").read_text())
    # The image sets the home.
    assert settings - compose["services"]["dacap"]["environment"].keys() == {"DACAP_HOME"}
