"""Comparing what a release gave with what today's code gives. Additions pass; losses and changes are listed."""

import math

MAY_GROW = {"at_least", "maximum", "maxItems", "maxLength"}
MAY_SHRINK = {"minimum", "minItems", "minLength"}
SCHEMA_VALUES = {"const", "default", "format", "pattern"} | MAY_GROW | MAY_SHRINK


def find_breaks(old, new, place="", *, tolerance=0.0):
    """A dictionary may gain keys, unless one is marked `required`. A list keeps its length and order."""
    if isinstance(old, dict) and isinstance(new, dict):
        return _compare_fields(old, new, place, tolerance)
    if isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            return [f"{place} had {len(old)} items, and has {len(new)}"]
        return _compare_fields(dict(enumerate(old)), dict(enumerate(new)), place, tolerance)
    if isinstance(old, float) and isinstance(new, int | float):
        is_same = math.isclose(old, new, rel_tol=tolerance / 10, abs_tol=tolerance)
    else:
        is_same = old == new
    return [] if is_same else [f"{place} was {old!r:.80}, and is {new!r:.80}"]


def _compare_fields(old, new, place, tolerance):
    breaks = []
    for key, value in old.items():
        if key not in new:
            breaks.append(f"{place}/{key} is gone")
        elif not _is_looser(key, value, new[key]):
            breaks += find_breaks(value, new[key], f"{place}/{key}", tolerance=tolerance)
    for key, value in new.items():
        if key not in old and isinstance(value, dict) and value.get("required") is True:
            breaks.append(f"{place}/{key} is new and required")
    return breaks


def _is_looser(key, old, new):
    if key in MAY_GROW:
        return new >= old
    if key in MAY_SHRINK:
        return new <= old
    return key == "required" and new is False


def find_lost_values(old_tables, new_tables):
    """A migration may rename a column, so one that is gone passes if a new column holds all of its values."""
    breaks = []
    for table, old_columns in old_tables.items():
        new_columns = new_tables.get(table, {})
        added = [values for column, values in new_columns.items() if column not in old_columns]
        for column, values in old_columns.items():
            place = f"{table}.{column}"
            if column in new_columns:
                breaks += find_breaks(values, new_columns[column], place)
            elif all(find_breaks(values, candidate) for candidate in added):
                breaks.append(f"{place} is gone")
    return breaks


def outline_api(openapi):
    """What a client depends on in an OpenAPI schema: not its prose, nor the names of our classes."""
    schemas = openapi["components"]["schemas"]
    paths = {}
    for path, operations in openapi["paths"].items():
        paths[path] = {method: _outline_operation(operation, schemas) for method, operation in operations.items()}
    return paths


def _outline_operation(operation, schemas):
    takes = {}
    for parameter in operation.get("parameters", ()):
        outline = _outline_schema(parameter["schema"], schemas, mark="required")
        takes[f"{parameter['name']} in {parameter['in']}"] = outline | {"required": parameter["required"]}
    if "requestBody" in operation:
        body = operation["requestBody"]
        takes["body"] = _outline_content(body, schemas, mark="required") | {"required": body.get("required", False)}
    gives = {}
    for status, response in operation["responses"].items():
        gives[status] = _outline_content(response, schemas, mark="always")
    return {"id": operation["operationId"], "takes": takes, "gives": gives}


def _outline_content(message, schemas, *, mark):
    content = message.get("content", {})
    return {kind: _outline_schema(each["schema"], schemas, mark=mark) for kind, each in content.items()}


def _outline_schema(schema, schemas, *, mark):
    """By type. `mark` is "required" in a request, which may not gain such fields, and "always" in a reply."""
    if "$ref" in schema:
        return _outline_schema(schemas[schema["$ref"].rpartition("/")[2]], schemas, mark=mark)
    outline = {key: value for key, value in schema.items() if key in SCHEMA_VALUES}
    for option in schema.get("anyOf", []) + schema.get("allOf", []):
        outline |= _outline_schema(option, schemas, mark=mark)
    if "type" not in schema:
        return outline

    parts = dict.fromkeys(schema.get("enum", ()), True)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            parts[key] = _outline_schema(schema[key], schemas, mark=mark)
    for name, field in schema.get("properties", {}).items():
        parts[name] = _outline_schema(field, schemas, mark=mark)
        is_listed = name in schema.get("required", ())
        if is_listed or mark == "required":
            parts[name][mark] = is_listed
    return outline | {schema["type"]: parts}
