"""A locator's steps as the Playwright calls that made them."""

from typing import Any

from cu_core.flows.values import Code, Substitution, literal

_BY_TEXT = {"text": "getByText", "label": "getByLabel"}
_BY_ATTRIBUTE = {"placeholder": "getByPlaceholder", "alt": "getByAltText", "title": "getByTitle"}


class Unsaveable(Exception):
    """A step cannot be written so that a replay would do the same. The message says why."""


def locator_code(page: str, steps: list[dict[str, Any]], values: Substitution) -> Code:
    def pattern(text: Any) -> Any:
        if isinstance(text, dict):
            return Code(
                f"new RegExp({literal(values.put_in(text['source'], 'name'))}, {literal(text['flags'])})"
            )
        return values.put_in(text, "name") if isinstance(text, str) else text

    def call(step: dict[str, Any]) -> tuple[str, list[Any]]:
        given = {key: each for key, each in step.items() if key != "by" and each is not None}
        exact = [{"exact": True}] if given.get("exact") else []
        match step["by"]:
            case "css":
                return "locator", [values.put_in(step["selector"], "name")]
            case "role":
                options = {key: pattern(each) for key, each in given.items() if key != "role"}
                return "getByRole", [step["role"], *filter(None, [options])]
            case "text" | "label":
                return _BY_TEXT[step["by"]], [pattern(step["text"]), *exact]
            case "attribute" if step["name"] in _BY_ATTRIBUTE:
                return _BY_ATTRIBUTE[step["name"]], [pattern(step["text"]), *exact]
            case "attribute":
                return "getByTestId", [pattern(step["text"])]
            case "nth":
                return ("nth", [step["place"]]) if step["place"] else ("first", [])
            case "frame":
                return "contentFrame", []
            case "filter":
                inner: dict[str, Code] = {
                    key: locator_code(page, given[key], values) for key in ("has", "hasNot") if key in given
                }
                return "filter", [{key: inner.get(key) or pattern(each) for key, each in given.items()}]
            case "and" | "or" | "chain":
                return step["by"].replace("chain", "locator"), [locator_code(page, step["steps"], values)]
        raise Unsaveable("its locator stands for an element that only this page has")

    calls = (f".{method}({', '.join(map(literal, arguments))})" for method, arguments in map(call, steps))
    return Code(page + "".join(calls))
