"""Write config.json and docs/settings.md from the settings' schema: python scripts/write_settings.py"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from medverdict.settings import Settings
from medverdict.settings.loading import PLAIN_NAMES, variable_name

ROOT = Path(__file__).resolve().parent.parent
# Secrets belong in the environment, and the home folder differs for each user.
NOT_IN_CONFIG = {"home", *(name.lower() for name in PLAIN_NAMES)}

INTRODUCTION = """\
# Settings

<!-- Written by scripts/write_settings.py. Edit that, or a field's docstring in src/medverdict/settings. -->

None is needed. From strongest to weakest:

1. A command's flags, or `Checker`'s keyword arguments.
2. The environment.
3. `.env` in the working directory (see `.env.example`).
4. `config.json` in the working directory, or the file that `--config` names. The checkout's holds the
   defaults; yours needs only what differs.
5. The defaults below.

A key's variable is `MEDVERDICT_` and its name, with two underscores for each dot:
`MEDVERDICT_RETRIEVAL__HYBRID__RERANK_TOP_K=4`. A list is JSON, or items between commas. An empty variable
counts as unset. A relative path starts from the working directory. An unknown key or a wrong value is an
error that names the key and where it was set.

A result's `provenance.settings_hash` covers `retrieval`, `evaluation` and any chat models.
"""


def described(group: BaseModel, key: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any, str]]:
    for name, field in type(group).model_fields.items():
        value = getattr(group, name)
        if isinstance(value, BaseModel):
            yield from described(value, (*key, name))
        else:
            meaning = " ".join((field.description or "").split())
            yield (*key, name), value, meaning + choices(field.annotation)


def choices(annotation: Any) -> str:
    many = get_origin(annotation) is tuple
    kind = get_args(annotation)[0] if many else annotation
    if get_origin(kind) is not Literal:
        return ""
    return f" {'Any' if many else 'One'} of {', '.join(f'`{value}`' for value in get_args(kind))}."


def settings_page() -> str:
    tables: dict[str, list[str]] = {"General": []}
    for key, value, meaning in described(Settings(home=Path("home"))):
        name = ".".join(key)
        if variable_name(key) in PLAIN_NAMES:
            meaning += f" Its variable is `{variable_name(key)}`."
        default = "~/.medverdict" if name == "home" else to_jsonable_python(value)
        shown = (
            "unset"
            if default is None
            else f"`{default if default and isinstance(default, str) else json.dumps(default)}`"
        )
        tables.setdefault(f"`{key[0]}`" if key[1:] else "General", []).append(
            f"| `{name}` | {shown} | {meaning} |\n"
        )
    head = "| Key | Default | Meaning |\n|---|---|---|\n"
    return INTRODUCTION + "".join(f"\n## {title}\n\n{head}{''.join(rows)}" for title, rows in tables.items())


def generated_files() -> dict[Path, str]:
    config = Settings().model_dump_json(exclude=NOT_IN_CONFIG, indent=2) + "\n"
    return {ROOT / "config.json": config, ROOT / "docs" / "settings.md": settings_page()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
