"""Strict fakes of cua-driver on macOS and Windows.

They follow its Rust source (`ax/tree.rs`, `input/keyboard.rs`, `tools/invoke_menu.rs`) and the schemas and texts in
its 0.37.0 wheels. Where the real one does harm, as with an unknown key, so do they.
"""

import json
import os
import string
from dataclasses import dataclass, field
from types import SimpleNamespace

WINDOW_ID = 7
_AIM = {"element_token", "x", "y", "delivery_mode"}
_ARGUMENTS = {
    "list_windows": set(),
    "get_window_state": {"tree_format", "include_screenshot", "max_elements", "timeout_ms", "query"}
    | {"include_accessibility_tree", "max_image_dimension"},
    "bring_to_front": set(),
    "invoke_menu": {"path"},
    "click": {*_AIM, "button", "count", "modifier"},
    "type_text": {*_AIM, "text"},
    "press_key": {*_AIM, "key"},
    "hotkey": {*_AIM, "keys"},
    "set_value": {"element_token", "value"},
}
_NAMED = {
    *("return", "tab", "space", "backspace", "escape", "home", "end", "pageup", "pagedown", "delete"),
    *("left", "right", "up", "down", "shift", "ctrl", "alt", *(f"f{number}" for number in range(1, 13))),
}
US_KEYS = string.ascii_lowercase + "`1234567890-=[]\\;',./"
US = (US_KEYS, string.ascii_uppercase + '~!@#$%^&*()_+{}|:"<>?')
FRENCH = (
    "qbcdefghijkl,noparstuvzxyw<&é\"'(§è!çà)-^$`mù;:=",
    "QBCDEFGHIJKL?NOPARSTUVZXYW>1234567890°_¨*£M%./+",
)
"""What the keys of `US_KEYS` type, without and with Shift."""


class Refused(Exception):
    pass


@dataclass
class Element:
    role: str
    title: str = ""
    value: str = ""
    description: str = ""
    identifier: str = ""
    is_control: bool = True
    is_enabled: bool = True
    children: list = field(default_factory=list)


def menu(title, *items, role="AXMenuBarItem"):
    entries = [
        item if isinstance(item, Element) else Element("AXMenuItem", item, is_enabled=False) for item in items
    ]
    return Element(role, title, children=[Element("AXMenu", children=entries)])


class FakeDriver:
    def __init__(self, *elements, layout=US):
        self.elements = list(elements)
        self.layout = layout
        self.effects = []
        """What the app received."""
        self.refusals = {}
        """By tool, the code with which it is refused in the background."""
        self.extra = {}
        """By tool, more fields of its result."""
        self.is_in_front = False
        self._tokens = {}
        self._snapshot = 0

    async def call_tool(self, tool, arguments):
        arguments = json.loads(arguments)
        assert arguments.pop("pid", os.getpid()) == os.getpid()
        assert tool == "list_windows" or arguments.pop("window_id") == WINDOW_ID
        assert arguments.keys() <= _ARGUMENTS[tool], arguments
        in_front = arguments.pop("delivery_mode", "") == "foreground" or self.is_in_front
        try:
            if tool in self.refusals and not in_front:
                raise Refused(self.refusals[tool])
            if (token := arguments.pop("element_token", None)) and token not in self._tokens:
                raise Refused("stale_element_token")
            data = getattr(self, tool)(self._tokens.get(token), in_front, **arguments) or {}
        except Refused as refusal:
            text = 'Pass element_token, or retry with delivery_mode:"foreground".'
            return SimpleNamespace(images=[], is_error=True, error_code=str(refusal), text=text)
        return SimpleNamespace(
            images=[], is_error=False, text="", structured_json=json.dumps(data | self.extra.get(tool, {}))
        )

    def list_windows(self, *_):
        return {"windows": [{"window_id": WINDOW_ID, "pid": os.getpid(), "title": "Doc", "z_index": 1}]}

    def bring_to_front(self, *_):
        self.is_in_front = True

    def get_window_state(self, *_, query=None, **options):
        self._snapshot += 1
        self._tokens, lines, listed = {}, [], []

        def walk(element, depth, parent):
            index = len(listed) if element.is_control else None
            lines.append("  " * depth + self.row(element, index, collapsed=not query))
            if element.is_control:
                self._tokens[token := f"s{self._snapshot}:{index}"] = element
                label = element.title or element.description or element.value or element.identifier
                entry = {"element_index": index, "element_token": token, "role": element.role, "label": label}
                entry |= {"value": element.value, "parent_index": parent, "enabled": element.is_enabled}
                listed.append({key: each for key, each in entry.items() if each not in ("", None)})
            if query or element.role != "AXMenuBarItem":
                for child in element.children:
                    walk(child, depth + 1, parent if index is None else index)

        for element in self.elements:
            walk(element, 0, None)
        if query:
            kept, ancestors = {}, []
            for position, line in enumerate(lines):
                ancestors[(len(line) - len(line.lstrip())) // 2 :] = [position]
                if query.lower() in line.lower():
                    kept |= dict.fromkeys(ancestors)
            lines = [lines[position] for position in kept]
            listed = [
                each for each in listed if any(f"- [{each['element_index']}] " in line for line in lines)
            ]
        return {"elements": listed, "tree_markdown": "\n".join(lines) + "\n"}

    def set_value(self, element, _, value):
        element.value = value

    def click(self, element, in_front, modifier=(), **options):
        assert not element.role.startswith("AXMenu"), "a background app's menu bar must not be clicked"
        self.effects.append("+".join([*self.held_in_a_click(modifier, in_front), f"click {element.title}"]))

    def type_text(self, *_, text):
        assert len(text) * 0.046 < 20, "this would time out, and go on typing"
        self.effects.append(text)

    def press_key(self, element, in_front, key):
        self.hotkey(element, in_front, [key])

    def hotkey(self, element, in_front, keys):
        *held, key = keys
        if len(key := self.key_for(key, held, in_front)) == 1:
            key = self.layout["shift" in held][US_KEYS.index(key)]
            held = [each for each in held if each != "shift"]
        self.effects.append("+".join([*held, key]))

    def invoke_menu(self, *_, path):
        self.effects.append(" > ".join(path))


class FakeMacDriver(FakeDriver):
    def row(self, element, index, collapsed):
        parts = ["-", *([] if index is None else [f"[{index}]"]), element.role]
        parts += [f'"{element.title}"'] * bool(element.title) + [f'= "{element.value}"'] * bool(element.value)
        parts += [f"({element.description})"] * bool(element.description)
        if index is not None:
            parts.append(f"[{f'id={element.identifier} ' * bool(element.identifier)}actions=[press]]")
        if element.role == "AXMenuBar" and collapsed:
            parts.append(
                "(menus collapsed: run an item with invoke_menu path, or pass query to search menu items)"
            )
        return " ".join(parts)

    def held_in_a_click(self, modifiers, in_front):
        return modifiers

    def key_for(self, name, held, in_front):
        """Keys are US positions. But in the background, a Command chord picks the menu item that has that name."""
        if name not in {*_NAMED, *US_KEYS, "cmd", "forward_delete"}:
            raise Refused("invalid_arguments")
        if "cmd" in held and not in_front and name in self.layout[0]:
            return US_KEYS[self.layout[0].index(name)]
        return "backspace" if name == "delete" else name

    def invoke_menu(self, *_, path):
        [level] = [each for each in self.elements if each.role == "AXMenuBar"]
        for title in path:
            items = [
                item
                for each in level.children
                for item in (each.children if each.role == "AXMenu" else [each])
            ]
            if not (level := next((each for each in items if each.title.lower() == title.lower()), None)):
                raise Refused("menu_path_unavailable")
        super().invoke_menu(path=path)


class FakeWindowsDriver(FakeDriver):
    def row(self, element, index, collapsed):
        if index is None:
            return f'- {element.role} "{element.title}"'
        return f'- [{index}] {element.role} "{element.title}" [value="{element.value}" actions=[invoke]]'

    def held_in_a_click(self, modifiers, in_front):
        return modifiers if in_front else ()

    def key_for(self, name, held, in_front):
        """An unknown name counts as its first letter, and the Shift that a character needs is dropped."""
        if name in {*_NAMED, "insert", "win"}:
            return name
        for characters in self.layout:
            if name[0] in characters:
                return US_KEYS[characters.index(name[0])]
        raise Refused("invalid_arguments")
