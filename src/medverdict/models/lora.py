"""Our adapter format: for each changed linear layer, `NAME.down` and `NAME.up`; their product is added."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn


def merge_adapter(model: nn.Module, path: Path) -> None:
    """Add an adapter to the weights, so that it costs nothing at inference."""
    tensors = load_file(path)
    with torch.no_grad():
        for name in {key.rsplit(".", 1)[0] for key in tensors}:
            weight = model.get_parameter(f"{name}.weight")
            weight.add_((tensors[f"{name}.up"].float() @ tensors[f"{name}.down"].float()).to(weight))
