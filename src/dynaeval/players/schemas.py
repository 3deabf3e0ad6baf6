"""JSON schemas, narrowed to what providers can enforce. The referee still checks the whole move."""

from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

_ONE = ("items", "additionalProperties", "not")
_MANY = ("anyOf", "oneOf", "allOf", "prefixItems")
_NAMED = ("properties", "$defs")


def rewrite(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy with `change` applied to every schema in it, innermost first."""
    copy = dict(schema)
    for key, value in schema.items():
        if key in _ONE and isinstance(value, dict):
            copy[key] = rewrite(value, change)
        elif key in _MANY:
            copy[key] = [rewrite(inner, change) for inner in value]
        elif key in _NAMED:
            copy[key] = {name: rewrite(inner, change) for name, inner in value.items()}
    return change(copy)


def strict(schema: Schema, refused: frozenset[str]) -> Schema | None:
    """The schema with its objects closed and their fields required, or None if that would change its sense.

    The `refused` keywords move into descriptions, where the model can still read them.
    """
    if any(_is_open(inner) for inner in _walk(schema)):
        return None

    def narrow(node: Schema) -> Schema:
        if "$ref" in node:
            return {key: node[key] for key in ("$ref", "$defs") if key in node}
        node.pop("default", None)
        node.pop("discriminator", None)
        if "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
        if "properties" in node:
            node |= {"required": list(node["properties"]), "additionalProperties": False}
        if limits := ", ".join(f"{key}: {node.pop(key)}" for key in sorted(refused & node.keys())):
            node["description"] = f"{node.get('description', '')} ({limits})".strip()
        return node

    return rewrite(schema, narrow)


def embed(schema: Schema, prefix: str, definitions: Schema) -> Schema:
    """The schema, fit to be part of another. Its definitions move to `definitions`, under new names."""

    def rename(node: Schema) -> Schema:
        if "$ref" in node:
            node["$ref"] = node["$ref"].replace("#/$defs/", f"#/$defs/{prefix}")
        return node

    renamed = rewrite(schema, rename)
    definitions.update({prefix + name: inner for name, inner in renamed.pop("$defs", {}).items()})
    return renamed


def _walk(schema: Schema) -> list[Schema]:
    nodes: list[Schema] = []

    def note(node: Schema) -> Schema:
        nodes.append(node)
        return node

    rewrite(schema, note)
    return nodes


def _is_open(node: Schema) -> bool:
    """A mapping with free keys, a tuple, or a value of any type."""
    if node.get("type") == "object":
        return "properties" not in node
    return "prefixItems" in node or not node.keys() & {"type", "enum", "const", "$ref", *_MANY}
