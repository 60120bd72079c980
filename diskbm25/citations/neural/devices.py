"""Where a network runs, and at what precision."""

from typing import Any

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def attention(*, training: bool) -> dict[str, Any]:
    """Options for loading a transformer. On a CPU, fused attention nearly doubles the time of a bfloat16 step."""
    return {"attn_implementation": "eager"} if training and best_device().type == "cpu" else {}


def mixed_precision(device: torch.device) -> torch.autocast:
    """Multiplies matrices in bfloat16 where the hardware does so itself: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.get_device_capability(device) >= (8, 0))
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # older releases cannot tell
    return torch.autocast("cpu", torch.bfloat16, enabled=device.type == "cpu" and bool(capabilities.get("avx512_bf16")))
