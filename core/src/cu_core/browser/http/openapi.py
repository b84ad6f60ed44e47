"""The OpenAPI description, made from the table of commands."""

from typing import Any

import msgspec

from cu_core import __version__
from cu_core.browser.commands.spelling import Answer, SpelledOperation
from cu_core.browser.http.routes import ROUTES
from cu_core.errors import ERROR_KINDS, CuError
from cu_core.operations.results import Matches

PREFIX = "/api/browser/"
SESSION_HEADER = "X-Cu-Session"
_SESSION = {
    "name": SESSION_HEADER,
    "in": "header",
    "description": "Each session has its own current tab.",
    "schema": {"type": "string", "default": "default"},
}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _schema(annotation: Any, schemas: dict[str, Any]) -> dict[str, Any]:
    (schema,), named = msgspec.json.schema_components(
        [annotation],
        ref_template="#/components/schemas/{name}",
        schema_hook=lambda kind: {"description": "any JSON"},
    )
    schemas.update(named)
    return schema


def _body(command: SpelledOperation, schemas: dict[str, Any]) -> dict[str, Any]:
    _schema(command.parameters.struct, schemas)
    body: dict[str, Any] = schemas.pop(command.parameters.struct.__name__)
    body.update(title=command.name, description=" ".join(command.declaration.description.split()))
    for field, parameter in command.parameters.by_field.items():
        body["properties"][field].update({"description": parameter.help} if parameter.help else {})
    body["required"] = [
        field for field in body["required"] if type(None) not in command.parameters.by_field[field].parts
    ]
    if len(ROUTES[str(command.route)]) > 1:
        body["properties"]["kind"] = {"const": command.name}
        body["required"].append("kind")
    return body


def _answer(commands: list[SpelledOperation], schemas: dict[str, Any]) -> dict[str, Any]:
    results = {
        each.command.gives: each.declaration.result
        for each in commands
        if each.declaration.result not in (Answer, type(None))
    }
    fields = {field: _schema(str if kind is Matches else kind, schemas) for field, kind in results.items()}
    return {"type": "object", "properties": fields}


def description(origin: str) -> dict[str, Any]:
    fields = {"error": {"type": "string"}, "kind": {"enum": [CuError.kind, *ERROR_KINDS]}}
    error = {"type": "object", "properties": fields, "required": list(fields)}
    paths, schemas = {}, dict[str, Any]()
    for route, commands in ROUTES.items():
        bodies = [_body(command, schemas) for command in commands]
        one_of = f"Do one thing, by `kind`: {', '.join(each.name for each in commands)}."
        operation: dict[str, Any] = {
            "operationId": route,
            "description": one_of if bodies[1:] else bodies[0]["description"],
            "parameters": [_SESSION],
            "responses": {
                "200": {"description": "Done", "content": _json(_answer(commands, schemas))},
                "default": {"description": "Failed", "content": _json(error)},
            },
        }
        if commands[0].method == "GET":
            operation["parameters"] += [
                {
                    "name": field,
                    "in": "query",
                    "required": field in bodies[0]["required"],
                    "explode": False,
                    "schema": schema,
                }
                for field, schema in bodies[0]["properties"].items()
            ]
        else:
            operation["requestBody"] = {"content": _json({"oneOf": bodies} if bodies[1:] else bodies[0])}
        paths[PREFIX + route] = {commands[0].method.lower(): operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "cu browser", "version": __version__},
        "servers": [{"url": origin}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
