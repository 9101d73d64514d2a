"""Where the networks run, and at what precision."""

import logging
import os
from dataclasses import dataclass

import torch

from captioning.errors import UserError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bf16: bool = False

    @classmethod
    def best(cls, bf16: bool = True) -> "Hardware":
        """A GPU where one works, and bf16 only where it is native: emulated, it is slow."""
        wanted = os.environ.get("DACAP_DEVICE") or "auto"
        if wanted not in ("auto", "cpu"):
            raise UserError(f"DACAP_DEVICE is {wanted!r}. It can be auto or cpu.")
        if wanted == "auto" and torch.cuda.is_available() and _computes("cuda"):
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return cls(torch.device("cuda"), bf16 and native)
        if wanted == "auto" and torch.backends.mps.is_available() and _computes("mps"):
            return cls(torch.device("mps"))
        return cls(torch.device("cpu"), bf16 and torch.cpu._is_avx512_bf16_supported())

    @property
    def videos_at_once(self) -> int:
        """A GPU waits for decoding, so several videos are decoded for it. A CPU is busy anyway."""
        return min(8, os.cpu_count() or 1) if self.device.type == "cuda" else 1

    def autocast(self) -> torch.autocast:
        # Even when off, it warns about a type that the device lacks.
        dtype = torch.bfloat16 if self.bf16 else None
        return torch.autocast(self.device.type, dtype, enabled=self.bf16)

    def __str__(self) -> str:
        if self.device.type == "cuda":
            name = torch.cuda.get_device_name(self.device)
        else:
            name = "Apple GPU" if self.device.type == "mps" else "CPU"
        return f"{name}, {'bf16' if self.bf16 else 'fp32'}"


def _computes(device: str) -> bool:
    """torch calls a GPU available even when it was built with no kernels for it."""
    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        reason = str(error).partition("\n")[0]
        log.error("Using the CPU, as torch %s fails on this GPU: %s", torch.__version__, reason)
        return False
    return True
