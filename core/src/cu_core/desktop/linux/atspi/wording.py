"""What an element is called and what it holds, which each toolkit tells in its own way."""

import asyncio
import re

from cu_core.desktop.engine import MASK, Node
from cu_core.desktop.linux.atspi import controls, documents
from cu_core.desktop.linux.atspi.constants import BY_LINE, LABELLED_BY, Ref, State, refs
from cu_core.desktop.linux.atspi.element import FIELDS, PRESSABLE, ElementFacts, is_editable
from cu_core.desktop.linux.atspi.proxy import AppProxy
from cu_core.desktop.masking import is_secret

MAX_VALUE, MAX_WHOLE_VALUE = 1_500, 2_000_000
MAX_OPTIONS_SHOWN = 12
_RANGES = frozenset({"slider", "spin button", "progress bar", "level bar", "dial"})
_PROSE = frozenset(
    {"label", "paragraph", "static", "heading", "terminal", "table cell", "status bar", "page"}
)
_LABELLED = FIELDS | _RANGES | {"combo box"}
_MARKUP = re.compile("<[^<>]*>")
_CLASS_NAME = re.compile(
    r"(Gtk|Adw)[A-Z]\w+|[A-Z][a-z]+([A-Z][a-z]+)*(View|Page|Bar|Box|Row|Button|Entry|Widget)"
)


class WordReader:
    """For one read. `whole` gives all of each value."""

    def __init__(self, proxy: AppProxy, *, whole: bool) -> None:
        self._proxy = proxy
        self._is_whole = whole
        self._is_gtk4 = proxy.toolkit == "gtk4"
        self._max_value = MAX_WHOLE_VALUE if whole else MAX_VALUE

    async def name(self, node: Node, facts: ElementFacts) -> str:
        name, ref = facts.name.strip(), node.handle.ref
        if self._is_gtk4:
            if facts.role != "label" and _CLASS_NAME.fullmatch(name):
                name = ""  # GTK 4.8 calls a widget that has no name by its class.
            # GTK 4.8 joins a button's label property to its label widget's text.
            caption = next((each.name for each in node.walk() if each.role == "label" and each.name), "")
            if facts.role in PRESSABLE - {"menu"} and caption and (not name or name.endswith(caption)):
                name = caption
        if facts.role == "combo box" and self._proxy.toolkit in ("gtk3", "qt"):
            node.value, name = name, ""
        if not name and facts.role in _LABELLED:
            for relation, targets in await self._proxy.call(ref, "Accessible", "GetRelationSet") or ():
                if relation == LABELLED_BY and refs(targets):
                    name = await self._proxy.get(refs(targets)[0], "Accessible", "Name") or ""
        if not name and facts.role in PRESSABLE | _LABELLED:
            described = facts.description
            name = (
                await self._proxy.get(ref, "Accessible", "Description") if described is None else described
            ) or ""
            name = _MARKUP.sub("", name) if name.startswith("<") else name  # Qt's tool tips are HTML.
            name = name.strip().partition("\n")[0]
        return name.strip()

    async def value(self, node: Node, facts: ElementFacts) -> str | None:
        proxy, ref, role = self._proxy, node.handle.ref, facts.role
        is_gecko = proxy.toolkit == "gecko"
        if role == "combo box" and not (is_gecko and is_editable(facts.state)):
            if proxy.toolkit in ("gecko", "chromium") and not facts.state & (State.EXPANDED | State.EDITABLE):
                node.options = await self._options(ref)
            return await self._choice(node, facts)
        is_field = role in FIELDS or (is_editable(facts.state) and (role == "combo box" or not node.children))
        if is_gecko and "Text" in facts.interfaces and not is_field and role not in PRESSABLE:
            # Firefox has no elements for plain text, which is in its parent's own.
            text = await proxy.call(ref, "Text", "GetText", "ii", 0, -1) or ""
            if not text.replace(documents.EMBEDDED, "").strip():
                return None
            text = (await self._with_children(node, text)).strip()
            return text if text != node.name else None
        if role == "paragraph" and node.handle.place.in_writer:
            is_field = True  # It has children if a picture is anchored in it.
        if "Text" in facts.interfaces and (is_field or (role in _PROSE and not (node.name or node.children))):
            length = await proxy.get(ref, "Text", "CharacterCount") or 0
            if role == "password text" or (is_field and length and await self._hides_text(ref, facts)):
                node.children = []
                return MASK if length else ""
            text = await self._text(ref, length) if length else ""
            if proxy.toolkit in ("gecko", "chromium") and length and is_field:
                text = await self._with_children(node, text or documents.EMBEDDED * min(length, MAX_VALUE))
            if is_field and proxy.toolkit != "gtk3":
                node.children = [child for child in node.children if child.role in PRESSABLE]
            if is_field and is_secret(node.name, text):
                node.children = []
                return MASK
            return text
        if role in _RANGES and "Value" in facts.interfaces:
            number = await proxy.get(ref, "Value", "CurrentValue")
            return None if number is None else f"{number:.10g}"
        return None

    async def _with_children(self, node: Node, text: str) -> str:
        listed = await self._proxy.children(node.handle.ref) if documents.EMBEDDED in text else []
        return documents.with_children_in_place(text, listed, node)

    async def _hides_text(self, ref: Ref, facts: ElementFacts) -> bool:
        """Detect a GTK 4.8 entry that hides its text.

        No state marks such an entry, and `GetText` gives the secret. Asking by line gives the dots that it
        draws.
        """
        if not self._is_gtk4 or facts.state & State.MULTI_LINE:
            return False
        line = await self._proxy.call(ref, "Text", "GetStringAtOffset", "iu", 0, BY_LINE)
        if not line or len(set(line[0])) != 1:
            return False
        return bool(line[0] != await self._proxy.call(ref, "Text", "GetText", "ii", line[1], line[2]))

    async def _choice(self, node: Node, facts: ElementFacts) -> str | None:
        """Return the option that a combo box shows."""
        if field := next((each for each in node.walk() if each is not node and each.role in FIELDS), None):
            return field.value
        if self._is_gtk4:
            return next((each.name for each in node.walk() if each.role == "label"), None)
        # A web page's combo box gives its choice only as the selected child of its list.
        for menu in await self._proxy.children(node.handle.ref) if node.value is None else ():
            chosen = await self._proxy.call(menu, "Selection", "GetSelectedChild", "i", 0)
            for option in refs([chosen] if chosen else None):
                return str(await self._proxy.get(option, "Accessible", "Name") or "")
        return node.value

    async def _options(self, ref: Ref) -> tuple[str, ...]:
        listed = [
            each for menu in await self._proxy.children(ref) for each in await self._proxy.children(menu)
        ]
        shown = listed[: controls.MAX_OPTIONS if self._is_whole else MAX_OPTIONS_SHOWN]
        names = await asyncio.gather(*(self._proxy.get(each, "Accessible", "Name") for each in shown))
        return (*filter(None, names), *[f"… {len(listed) - len(shown)} more"] * (len(listed) > len(shown)))

    async def _text(self, ref: Ref, length: int) -> str:
        start, end = 0, length
        if length > self._max_value:
            caret = await self._proxy.get(ref, "Text", "CaretOffset") or 0
            start = max(0, min(caret - self._max_value // 2, length - self._max_value))
            end = start + self._max_value
        text: str = await self._proxy.call(ref, "Text", "GetText", "ii", start, end) or ""
        if end - start < length:
            return f"{text} [characters {start}-{end} of {length}; find(text) and getText() read all]"
        return text if text.strip("\ufffc") else ""
