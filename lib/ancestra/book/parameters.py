"""The chapters, their parameters and the profiles, checked before anything runs."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from ancestra.core.errors import InputError, require_known
from ancestra.core.resources import ROOT

CHAPTERS = ROOT / "chapters"
Parameters = Mapping[str, Any]


@cache
def rules() -> dict[str, dict[str, Any]]:
    """A JSON Schema for each parameter, whose description says what is valid."""
    return yaml.safe_load((CHAPTERS / "parameters.yml").read_text("utf-8"))


@cache
def profiles() -> dict[str, dict[str, Any]]:
    return yaml.safe_load((CHAPTERS / "profiles.yml").read_text("utf-8"))


def chapter_names() -> list[str]:
    """In the order of the table of contents, which starts with the index."""
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    pages = [page["file"] for part in contents["parts"] for page in part["chapters"]]
    return [page for page in [contents["root"], *pages] if notebook_path(page).exists()]


def notebook_path(chapter: str) -> Path:
    return CHAPTERS / f"{chapter}.ipynb"


def notebook_cells(chapter: str) -> list[dict[str, Any]]:
    return json.loads(notebook_path(chapter).read_text("utf-8"))["cells"]


def defaults(chapter: str) -> dict[str, Any]:
    """What the chapter's ``parameters`` cell assigns."""
    cells = notebook_cells(chapter)
    (cell,) = (cell for cell in cells if "parameters" in cell["metadata"].get("tags", []))
    values: dict[str, Any] = {}
    exec("".join(cell["source"]), {}, values)
    return values


def checked(name: str, value: Any) -> Any:
    """The value in its parameter's type. Text is read as YAML, and a list needs no brackets."""
    rule = rules()[name]
    kinds = rule.get("type", "string")
    try:
        typed = _typed(_from_text(value, kinds), rule)
        valid = jsonschema.Draft202012Validator(rule).is_valid(typed)
    except (yaml.YAMLError, ValueError):
        valid = False
    if not valid:
        raise InputError(f"{name} cannot be {value!r}; it must be {rule['description']}")
    return typed


def resolve(chapters: Sequence[str], profile: str, given: Parameters) -> dict[str, dict[str, Any]]:
    """Each chapter's parameters: its defaults, then the profile's values, then those given."""
    require_known("profile", [profile], profiles())
    require_known("chapter", chapters, chapter_names())
    own = {chapter: defaults(chapter) for chapter in chapters}
    choices = sorted({name for values in own.values() for name in values} - {"out_dir"})
    require_known("parameter", given, choices)
    chosen = profiles()[profile] | {name: checked(name, value) for name, value in given.items()}
    return {
        chapter: {name: chosen.get(name, default) for name, default in values.items()}
        for chapter, values in own.items()
    }


def _from_text(value: Any, kinds: str | list[str]) -> Any:
    if kinds == "string":
        return str(value) if isinstance(value, float | Path) else value
    if kinds == "array" and not isinstance(value, list | tuple) and str(value)[:1] != "[":
        return [item.strip(" '\"") for item in str(value).split(",") if item.strip()]
    return yaml.load(value, _TextLoader) if isinstance(value, str) else value


class _TextLoader(yaml.BaseLoader):
    """Leave every scalar as text, so that a population called NO is not False."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise ValueError("a key is repeated")
        return mapping


def _typed(value: Any, rule: Mapping[str, Any]) -> Any:
    kinds = rule.get("type", "string")
    if isinstance(value, list | tuple):
        return [_typed(item, rule.get("items", {})) for item in value]
    if isinstance(value, dict) and isinstance(rule.get("additionalProperties"), dict):
        return {key: _typed(item, rule["additionalProperties"]) for key, item in value.items()}
    if kinds == "boolean" and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    if not isinstance(value, str | float) or not re.search("number|integer", str(kinds)):
        return value
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(value)
    if "integer" in kinds and number.is_integer():
        return int(value) if str(value).isdigit() else int(number)
    return number
