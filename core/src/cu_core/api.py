"""Everything that a plugin may use. Import these names from `cu_core`."""

from cu_core.contract.approval import ApprovalRequest, Decision, Target
from cu_core.contract.checks import Check
from cu_core.contract.edits import (
    AddToList,
    Edit,
    Format,
    Note,
    RemoveFromList,
    SetupContext,
    SetValue,
    TextBlock,
    WriteFile,
)
from cu_core.contract.events import (
    CallAnnounced,
    Caller,
    CommandGiven,
    EndReason,
    Event,
    FormAnswered,
    Session,
    SessionEnded,
    Turn,
    TurnEnded,
    TurnStarted,
)
from cu_core.contract.harness import COMPUTER_USE_RULE, Harness, Host, HostTool, ToolCall
from cu_core.contract.vision import VisionProvider
from cu_core.drivers.runtime import Availability, Launch, Runtime, Surface
from cu_core.errors import CuError
from cu_core.plugins.hookspecs import hookimpl
from cu_core.settings import Settings
from cu_core.setup.lookup import ConfigFile

__all__ = [
    "COMPUTER_USE_RULE",
    "AddToList",
    "ApprovalRequest",
    "Availability",
    "CallAnnounced",
    "Caller",
    "Check",
    "CommandGiven",
    "ConfigFile",
    "CuError",
    "Decision",
    "Edit",
    "EndReason",
    "Event",
    "FormAnswered",
    "Format",
    "Harness",
    "Host",
    "HostTool",
    "Launch",
    "Note",
    "RemoveFromList",
    "Runtime",
    "Session",
    "SessionEnded",
    "SetValue",
    "Settings",
    "SetupContext",
    "Surface",
    "Target",
    "TextBlock",
    "ToolCall",
    "Turn",
    "TurnEnded",
    "TurnStarted",
    "VisionProvider",
    "WriteFile",
    "hookimpl",
]
