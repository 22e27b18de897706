"""Turns type hints into JSON Schema, and JSON into values of those types."""

import dataclasses
import enum
import inspect
import keyword
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Required, Union

from . import _docstring

_PLAIN: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
_JSON_TYPES: dict[object, str] = {**_PLAIN, list: "array", dict: "object"}


class Shape(NamedTuple):
    """How a type looks in JSON, and how to make one of JSON that has passed that schema."""

    schema: dict[str, Any]
    convert: Callable[[Any], Any] = lambda value: value


def of_fields(owner: Any, outer: tuple[object, ...] = ()) -> Shape:
    """The parameters of a function or dataclass, or a TypedDict's keys. It converts to a dict."""
    if owner in outer:
        raise TypeError(f"`{owner.__name__}` holds itself. Use `dict` for the inner one")
    hints = typing.get_type_hints(owner, include_extras=True)
    _, descriptions = _docstring.parse(owner)
    shapes: dict[str, tuple[str, Shape]] = {}
    schema: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
    for name, is_required in _fields(owner).items():
        if name not in hints:
            raise TypeError(f"`{name}` in `{owner.__name__}` needs a type hint")
        key = name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
        shape = _shape(hints[name], (*outer, owner))
        shapes[key] = name, shape
        described = {"description": descriptions[name]} if name in descriptions else {}
        schema["properties"][key] = shape.schema | described
        if is_required:
            schema["required"].append(key)

    def convert(value: dict[str, Any]) -> dict[str, Any]:
        given = ((name, shape, key) for key, (name, shape) in shapes.items() if key in value)
        return {name: shape.convert(value[key]) for name, shape, key in given}

    return Shape(schema, convert)


def _fields(owner: Any) -> dict[str, bool]:
    """Each name, and whether it is required."""
    if typing.is_typeddict(owner):
        return {name: name in owner.__required_keys__ for name in owner.__annotations__}
    parameters = inspect.signature(owner).parameters.values()
    for it in parameters:
        if it.kind not in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY):
            raise TypeError(f"`{it.name}` in `{owner.__name__}` must be one named parameter")
    return {it.name: it.default is it.empty for it in parameters}


def _shape(hint: Any, outer: tuple[object, ...]) -> Shape:
    kind, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if isinstance(hint, typing.TypeAliasType):
        return _shape(hint.__value__, outer)
    if kind in (Annotated, Required, NotRequired):
        return _annotated(_shape(arguments[0], outer), arguments[1:])
    if kind in (Any, object):
        return Shape({})
    if kind in (int, float):
        # To JSON Schema, 1.0 is an integer and 1 is a number.
        return Shape({"type": _PLAIN[kind]}, kind)
    if kind in _PLAIN:
        return Shape({"type": _PLAIN[kind]})
    if kind is Literal:
        return Shape(_one_of(list(arguments)))
    if kind in (Union, types.UnionType):
        return _union(arguments, outer)
    if kind in (list, abc.Sequence):
        item = _shape(arguments[0] if arguments else Any, outer)
        schema = {"type": "array", "items": item.schema}
        return Shape(schema, lambda values: [item.convert(value) for value in values])
    if kind in (dict, abc.Mapping) and arguments[:1] in ((), (str,)):
        item = _shape(arguments[1] if arguments else Any, outer)
        schema = {"type": "object", "additionalProperties": item.schema}
        return Shape(schema, lambda values: {key: item.convert(values[key]) for key in values})
    return _class(hint, outer)


def _class(hint: Any, outer: tuple[object, ...]) -> Shape:
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return Shape(_one_of([member.value for member in hint]), hint)
    if typing.is_typeddict(hint):
        return of_fields(hint, outer)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        fields = of_fields(hint, outer)
        return Shape(fields.schema, lambda value: hint(**fields.convert(value)))
    raise TypeError(
        f"{hint!r} has no JSON form. Use str, int, float, bool, list, dict with str keys, "
        "Literal, an enum, a dataclass or a TypedDict"
    )


def _annotated(shape: Shape, notes: tuple[object, ...]) -> Shape:
    schema = dict(shape.schema)
    for note in notes:
        if isinstance(note, str):
            schema["description"] = note
        elif isinstance(note, dict):
            schema |= note
    return Shape(schema, shape.convert)


def _one_of(values: list[object]) -> dict[str, Any]:
    # Some providers refuse an `enum` that has no `type`.
    names = {_PLAIN.get(type(value)) for value in values}
    return {"type": names.pop(), "enum": values} if len(names) == 1 else {"enum": values}


def _union(hints: tuple[Any, ...], outer: tuple[object, ...]) -> Shape:
    shapes = [_shape(hint, outer) for hint in hints]
    by_type = {shape.schema.get("type"): shape for shape in shapes}
    if len(by_type) < len(shapes):
        raise TypeError(f"JSON cannot tell {hints!r} apart. Use one type, or two parameters")

    def convert(value: object) -> Any:
        name = _JSON_TYPES[type(value)]
        if name not in by_type and type(value) in (int, float):
            name = "number" if name == "integer" else "integer"
        return by_type[name].convert(value) if name in by_type else value

    return Shape({"anyOf": [shape.schema for shape in shapes]}, convert)
