"""Flags beat the environment, which beats `.env`, then `config.json`, then the defaults."""

import difflib
import io
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_origin

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError

from medverdict.domain.errors import BadInputError
from medverdict.settings.schema import Settings, expand_home

DOTENV_FILE = Path(".env")
CONFIG_FILE = Path("config.json")
PREFIX = "MEDVERDICT_"
PLAIN_NAMES = (
    "MONGO_URI",
    "MONGO_DB_NAME",
    "NCBI_API_KEY",
    "TAVILY_API_KEY",
    "JINA_KEY",
    "HF_TOKEN",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "NVIDIA_API_KEY",
)
# These share the prefix but speak to the test suite.
_NOT_SETTINGS = ("MEDVERDICT_SHARED", "MEDVERDICT_TEST_")

Key = tuple[str, ...]


class _Given(NamedTuple):
    key: Key
    value: Any
    origin: str


def load_settings(config: Path | str | None = None, **overrides: Any) -> Settings:
    """Settings from every layer. A group in `overrides` is a dict; an override of None counts as not given.

    >>> load_settings(offline=True, retrieval={"hybrid": {"rerank_top_k": 4}})  # doctest: +SKIP
    """
    flags = {name: value for name, value in overrides.items() if value is not None}
    given = [
        *_from_config(config),
        *_from_variables(_read_dotenv(), f" in {DOTENV_FILE}"),
        *_from_variables(os.environ, ""),
        *_flatten(flags, "the arguments"),
    ]
    return _apply(Settings(), given)


def override(settings: Settings, **overrides: Any) -> Settings:
    """A validated copy of `settings` with some keys changed."""
    flags = {name: value for name, value in overrides.items() if value is not None}
    return _apply(settings, list(_flatten(flags, "the arguments")))


def is_setting_variable(name: str) -> bool:
    name = name.upper()
    return name in PLAIN_NAMES or (name.startswith(PREFIX) and not name.startswith(_NOT_SETTINGS))


def variable_name(key: Key) -> str:
    name = "__".join(key).upper()
    return name if name in PLAIN_NAMES else PREFIX + name


def _apply(base: Settings, given: list[_Given]) -> Settings:
    # Starting from every value keeps a group's other defaults, which may differ from its class's.
    values = base.model_dump()
    for key, value, origin in given:
        group, current = _look_up(base, key, origin)
        if isinstance(current, BaseModel):
            if value == {}:
                continue
            example = ".".join((*key, next(iter(type(current).model_fields))))
            message = f"{'.'.join(key)} (from {origin}) is a group of settings. Set a key, such as {example}."
            raise BadInputError(message, code="bad_setting")
        target = values
        for name in key[:-1]:
            if not isinstance(target.get(name), dict):
                target[name] = {}
            target = target[name]
        if isinstance(group, BaseModel) and isinstance(value, str):
            value = _from_text(value, type(group).model_fields[key[-1]].annotation)
        target[key[-1]] = value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        # Neither the value nor pydantic's own error is shown: it may be a secret.
        raise BadInputError(_describe(error, given), code="bad_setting") from None


def _look_up(settings: Settings, key: Key, origin: str) -> tuple[object, object]:
    """The group that holds a key, and the key's value in it."""
    group: object = None
    value: object = settings
    for depth, name in enumerate(key):
        if isinstance(value, Mapping):
            return value, None  # its keys are the user's own
        known = list(type(value).model_fields) if isinstance(value, BaseModel) else []
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f" Did you mean {'.'.join((*key[:depth], close[0]))}?" if close else ""
            raise BadInputError(f"Unknown setting {'.'.join(key)} (from {origin}).{hint}", code="bad_setting")
        group, value = value, getattr(value, name)
    return group, value


def _describe(error: ValidationError, given: list[_Given]) -> str:
    problems = []
    for problem in error.errors():
        place = tuple(map(str, problem["loc"]))
        origins = [item.origin for item in given if item.key[: len(place)] == place[: len(item.key)]]
        origin = f" (from {origins[-1]})" if origins else ""
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        problems.append(f"Wrong setting {'.'.join(place)}{origin}: {reason}.")
    return " ".join(problems)


def _from_text(text: str, annotation: Any) -> Any:
    """A list in a variable is JSON, or items between commas."""
    if get_origin(annotation) not in (list, tuple, set, frozenset, dict):
        return text
    try:
        return json.loads(text)
    except ValueError:
        return [item.strip() for item in text.split(",") if item.strip()]


def _flatten(values: Mapping[str, Any], origin: str, group: Key = ()) -> Iterator[_Given]:
    for name, value in values.items():
        if isinstance(value, BaseModel):
            value = value.model_dump()
        if isinstance(value, Mapping) and value:
            yield from _flatten(value, origin, (*group, name))
        else:
            yield _Given((*group, name), value, origin)


def _from_variables(variables: Mapping[str, str | None], place: str) -> Iterator[_Given]:
    # Plain names come first, so that MEDVERDICT_MONGO_URI beats a MONGO_URI meant for another program.
    names = sorted(filter(is_setting_variable, variables), key=lambda name: name.upper() not in PLAIN_NAMES)
    for name in names:
        if value := (variables[name] or "").strip():
            key = name.upper().removeprefix(PREFIX).lower().split("__")
            yield _Given(tuple(key), value, name + place)


def _read_dotenv() -> Mapping[str, str | None]:
    if not DOTENV_FILE.is_file():
        return {}
    # No interpolation: a password may hold "${".
    return dotenv_values(stream=io.StringIO(_read_text(DOTENV_FILE)), interpolate=False)


def _from_config(config: Path | str | None) -> Iterator[_Given]:
    if config is None and not CONFIG_FILE.is_file():
        return
    path = expand_home(Path(config or CONFIG_FILE))
    try:
        values = json.loads(_read_text(path))
    except json.JSONDecodeError as error:
        message = f"{path} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        raise BadInputError(message, code="bad_setting") from None
    if not isinstance(values, dict):
        raise BadInputError(f"{path} must hold a JSON object of settings.", code="bad_setting")
    yield from _flatten(values, str(path))


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        # This knows the byte-order marks that Windows editors and PowerShell write.
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.", code="bad_setting") from None
    except UnicodeError:
        raise BadInputError(f"Cannot read {path}: save it as UTF-8.", code="bad_setting") from None
