"""Choosing a device, with stand-ins for the GPUs."""

import warnings

import pytest
import torch

from captioning.errors import UserError
from captioning.networks.hardware import Hardware

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def machine(monkeypatch):
    def have(gpu, fault=None):
        def ones(size, device):
            if fault:
                raise RuntimeError(f"{fault}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING")
            return torch.zeros(size) + 1

        monkeypatch.setattr(torch, "ones", ones)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu == "cuda")
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "A100")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: gpu == "mps")

    return have


@pytest.mark.parametrize(("gpu", "shown"), [("cuda", "A100, bf16"), ("mps", "Apple GPU, fp32")])
def test_a_gpu_is_used_unless_the_cpu_is_asked_for(machine, monkeypatch, gpu, shown):
    machine(gpu)
    assert (Hardware.best().device.type, str(Hardware.best())) == (gpu, shown)
    monkeypatch.setenv("DACAP_DEVICE", "cpu")
    assert Hardware.best().device.type == "cpu"


def test_a_gpu_with_no_kernels_gives_way_to_the_cpu_and_says_why(machine, caplog):
    machine("cuda", NO_KERNEL)
    assert Hardware.best().device.type == "cpu"
    assert caplog.messages == [
        f"Using the CPU, as torch {torch.__version__} fails on this GPU: {NO_KERNEL}"
    ]


def test_fp32_on_apples_gpu_is_quiet():
    with warnings.catch_warnings(action="error"), Hardware(torch.device("mps")).autocast():
        assert not torch.is_autocast_enabled("mps")


def test_an_unknown_device_is_refused(monkeypatch):
    monkeypatch.setenv("DACAP_DEVICE", "tpu")
    with pytest.raises(UserError, match="It can be auto or cpu"):
        Hardware.best()
