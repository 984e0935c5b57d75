"""Changes that make transformers faster or smaller on a CPU, and leave their arithmetic in float32."""

from typing import Any

import torch
from torch import Tensor, nn


class _PackedLinear(nn.Module):
    """A linear layer on oneDNN. Torch's default, MKL, is several times slower on AMD processors."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 256)
        self._bias = None if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        output: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")
        return output


def _can_pack() -> bool:
    """The operators are those that `torch.compile` uses; not every build of torch has them."""
    linear, inputs = nn.Linear(8, 8), torch.ones(2, 8)
    try:
        with torch.inference_mode():
            return torch.allclose(_PackedLinear(linear)(inputs), linear(inputs), atol=1e-5)
    except (AttributeError, RuntimeError):
        return False


def pack_linear_layers(model: nn.Module) -> None:
    """Move the linear layers of a BERT-like encoder to oneDNN. For inference in float32 on a CPU."""
    if not _can_pack():
        return
    # By name, so that each old layer is freed as soon as it is replaced.
    names = [name for name, layer in model.named_modules() if type(layer) is nn.Linear]
    for name in names:
        if "encoder.layer." in name:
            model.set_submodule(name, _PackedLinear(model.get_submodule(name)))  # type: ignore[arg-type]


def shrink_vocabulary(model: Any) -> None:
    """Keep the word vectors in float16 where they were published so: that is a third of a DeBERTa."""
    table = model.get_input_embeddings()
    if all(torch.equal(rows.half().float(), rows) for rows in table.weight.split(4096)):
        table.half().register_forward_hook(lambda _table, _ids, vectors: vectors.float())


def trim_relative_positions(model: Any) -> None:
    """Have DeBERTa project only the distances that occur in a batch, not all 512, in every layer.

    The model then holds the length of the batch in hand, so it must run on one thread at a time.
    """
    if model.config.model_type != "deberta-v2" or getattr(model.config, "position_buckets", -1) <= 0:
        return
    encoder, middle = model.base_model.encoder, model.config.position_buckets
    all_distances = encoder.get_rel_embedding

    def narrow(_encoder: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        span = min(inputs[0].size(1), middle)
        encoder.get_rel_embedding = lambda: all_distances()[middle - span : middle + span]
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = span

    encoder.register_forward_pre_hook(narrow)
