"""The OpenAPI description, made from the table of routes."""

from typing import Any

import msgspec

from cu_core import __version__
from cu_core.browser.commands.dispatch import ROUTES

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


def description(origin: str) -> dict[str, Any]:
    routes = {name: route for name, route in ROUTES.items() if route.method}
    references, schemas = msgspec.json.schema_components(
        [route.body for route in routes.values()], ref_template="#/components/schemas/{name}"
    )
    error = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
    paths = {}
    for (name, route), reference in zip(routes.items(), references, strict=True):
        operation: dict[str, Any] = {
            "operationId": name,
            "description": " ".join((route.handle.__doc__ or "").split()),
            "parameters": [_SESSION],
            "responses": {
                "200": {"description": "Done", "content": _json({"type": "object"})},
                "default": {"description": "Failed", "content": _json(error)},
            },
        }
        if route.method == "GET":
            fields = schemas[route.body.__name__]["properties"]
            operation["parameters"] += [
                {"name": field, "in": "query", "schema": fields[field]} for field in fields
            ]
        else:
            operation["requestBody"] = {"content": _json(reference)}
        paths[PREFIX + name] = {str(route.method).lower(): operation}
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
