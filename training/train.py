"""Train a LoRA adapter: python -m training.train selector|judge|judge-2 --data DIR. Run again to resume."""

import argparse
import json
import math
import random
import statistics
import time
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from medverdict.models import catalog
from medverdict.models.labels import stance_columns
from medverdict.models.speedups import trim_relative_positions
from training import examples
from training.examples.base import Pair

SEED = 13


@dataclass(frozen=True)
class Recipe:
    base: str
    rank: int
    first_layer: int
    learning_rate: float
    epochs: int
    batch_size: int
    max_tokens: int
    # The share of the learned change that is shipped. Less than all keeps more of the base model's breadth.
    blend: float = 1.0
    # The run whose weights this one starts from.
    follows: str | None = None


RECIPES = {
    "selector": (Recipe(catalog.RERANKER, 32, 0, 6e-4, 2, 32, 128, blend=0.6), catalog.SELECTOR_ADAPTER),
    "judge": (Recipe(catalog.JUDGE, 16, 3, 4e-4, 1, 16, 224), catalog.JUDGE_ADAPTER),
    "judge-2": (Recipe(catalog.JUDGE, 16, 3, 2.5e-4, 1, 16, 224, follows="judge"), catalog.JUDGE_ADAPTER),
}


class LoraLinear(nn.Module):
    """A frozen layer plus a low-rank change. The change is kept in float32 whatever the layer's type."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        bound = 2 / math.sqrt(base.in_features)
        self.down = nn.Parameter(torch.empty(rank, base.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        narrow = nn.functional.linear(inputs, self.down.to(inputs.dtype))
        output: Tensor = self.base(inputs) + nn.functional.linear(narrow, self.up.to(inputs.dtype))
        return output


def load_trainable(recipe: Recipe, dtype: torch.dtype) -> Any:
    model = AutoModelForSequenceClassification.from_pretrained(
        recipe.base, revision=catalog.REVISIONS[recipe.base], dtype=dtype, attn_implementation="eager"
    )
    # No dropout: on a CPU it costs a third of the time, and one or two epochs overfit little.
    model.eval().requires_grad_(False)
    trim_relative_positions(model)
    for name, layer in list(model.named_modules()):
        depth = int(name.split("layer.")[1].split(".")[0]) if "layer." in name else math.inf
        if isinstance(layer, nn.Linear) and depth >= recipe.first_layer:
            model.set_submodule(name, LoraLinear(layer, recipe.rank))
    return model


def make_batches(pairs: list[Pair], size: int, rng: random.Random) -> list[list[Pair]]:
    """Batches of like length, in random order."""
    pairs = sorted(pairs, key=lambda pair: (len(pair.first) + len(pair.second)) * rng.uniform(0.9, 1.1))
    batches = [pairs[start : start + size] for start in range(0, len(pairs), size)]
    rng.shuffle(batches)
    return batches


def loss_of(model: Any, logits: Tensor, batch: list[Pair]) -> Tensor:
    if logits.size(1) == 1:
        chances = torch.tensor([pair.target for pair in batch], device=logits.device)
        return nn.functional.binary_cross_entropy_with_logits(logits[:, 0], chances)
    columns = stance_columns(model.config.id2label, model.name_or_path)
    targets = torch.tensor([columns[pair.target] for pair in batch], device=logits.device)  # type: ignore[index]
    return nn.functional.cross_entropy(logits, targets, label_smoothing=0.03)


def train(recipe: Recipe, pairs: list[Pair], checkpoint: Path, dtype: torch.dtype) -> dict[str, Tensor]:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = load_trainable(recipe, dtype).to(device)
    tokenizer = AutoTokenizer.from_pretrained(recipe.base, revision=catalog.REVISIONS[recipe.base])
    batches = [batch for _ in range(recipe.epochs) for batch in make_batches(pairs, recipe.batch_size, rng)]
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        done, saved_weights, saved_optimizer = torch.load(checkpoint)
        model.load_state_dict(saved_weights, strict=False)
        optimizer.load_state_dict(saved_optimizer)
    elif recipe.follows:
        model.load_state_dict(torch.load(checkpoint.with_stem(recipe.follows))[1], strict=False)

    started, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        progress = step / len(batches)
        optimizer.param_groups[0]["lr"] = recipe.learning_rate * min(
            progress / 0.05, (1.02 - progress) / 0.97
        )
        inputs = tokenizer(
            [pair.first for pair in batch],
            [pair.second for pair in batch],
            truncation=True,
            max_length=recipe.max_tokens,
            padding=True,
            pad_to_multiple_of=8,
            return_tensors="pt",
        ).to(device)
        loss = loss_of(model, model(**inputs).logits.float(), batch)
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 25 == 0 or step == len(batches):
            torch.save((step, weights, optimizer.state_dict()), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            seconds = time.monotonic() - started
            print(
                f"step {step}/{len(batches)} loss {statistics.mean(losses[-25:]):.3f} {seconds:.0f} s",
                flush=True,
            )
    return {
        name: (weight.detach() * (recipe.blend if name.endswith(".up") else 1)).half().cpu()
        for name, weight in weights.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    parser.add_argument("--work", type=Path, default=Path("training/work"), help="holds checkpoints")
    parser.add_argument("--dtype", choices=("bfloat16", "float32"), default="bfloat16")
    arguments = parser.parse_args()
    recipe, destination = RECIPES[arguments.adapter]

    # A resumed run must see the examples that it began with.
    arguments.work.mkdir(parents=True, exist_ok=True)
    saved = arguments.work / f"{arguments.adapter}.json"
    if not saved.exists():
        if recipe.follows:
            built = examples.build_second_round(arguments.data, SEED)
        else:
            built = getattr(examples.build(arguments.data, SEED), arguments.adapter)
        saved.write_text(json.dumps(built))
    pairs = [Pair(*row) for row in json.loads(saved.read_text())]
    print(len(pairs), "pairs:", dict(Counter(pair.origin for pair in pairs)), flush=True)

    tensors = train(recipe, pairs, saved.with_suffix(".pt"), getattr(torch, arguments.dtype))
    metadata = asdict(recipe) | {
        "revision": catalog.REVISIONS[recipe.base],
        "seed": SEED,
        "pairs": len(pairs),
    }
    save_file(tensors, destination, {key: str(value) for key, value in metadata.items()})
    destination.chmod(0o644)


if __name__ == "__main__":
    main()
