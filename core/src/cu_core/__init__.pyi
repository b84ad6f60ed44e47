"""Everything that a plugin may import. cu's own plugins use only these names, apart from the built-in runtime."""

# ruff: noqa: I001

# Every plugin
from .errors import BadInput as BadInput
from .errors import Blocked as Blocked
from .errors import CuError as CuError
from .errors import FileProblem as FileProblem
from .errors import Gone as Gone
from .errors import Refused as Refused
from .errors import TimedOut as TimedOut
from .errors import Unavailable as Unavailable
from .errors import warn as warn
from .plugins.hookspecs import hookimpl as hookimpl
from .settings import Settings as Settings
from .settings import config_path as config_path

# Harnesses and their setup
from .contract.checks import FULL_DISK_ACCESS_FIX as FULL_DISK_ACCESS_FIX
from .contract.checks import Check as Check
from .contract.edits import AddToList as AddToList
from .contract.edits import Edit as Edit
from .contract.edits import Format as Format
from .contract.edits import Note as Note
from .contract.edits import RemoveFromList as RemoveFromList
from .contract.edits import SetEntry as SetEntry
from .contract.edits import SetupContext as SetupContext
from .contract.edits import SetValue as SetValue
from .contract.edits import TextBlock as TextBlock
from .contract.edits import WriteFile as WriteFile
from .contract.harness import COMPUTER_USE_RULE as COMPUTER_USE_RULE
from .contract.harness import Harness as Harness
from .contract.harness import HookCall as HookCall
from .contract.harness import Host as Host
from .contract.harness import HostTool as HostTool
from .contract.harness import ToolCall as ToolCall
from .contract.reports import standard_events as standard_events
from .setup.listing import ask_harness as ask_harness
from .setup.listing import not_listed as not_listed
from .setup.lookup import ConfigFile as ConfigFile
from .setup.shadowing import shadow_of as shadow_of

# Turns, approvals, operations and vision
from .contract.approval import ApprovalRequest as ApprovalRequest
from .contract.approval import Decision as Decision
from .contract.approval import Target as Target
from .contract.approval import as_name as as_name
from .contract.events import CallAnnounced as CallAnnounced
from .contract.events import Caller as Caller
from .contract.events import CommandGiven as CommandGiven
from .contract.events import EndReason as EndReason
from .contract.events import Event as Event
from .contract.events import FormAnswered as FormAnswered
from .contract.events import Session as Session
from .contract.events import SessionEnded as SessionEnded
from .contract.events import Turn as Turn
from .contract.events import TurnEnded as TurnEnded
from .contract.events import TurnStarted as TurnStarted
from .contract.operation import Effect as Effect
from .contract.operation import Operation as Operation
from .contract.operation import Outcome as Outcome
from .contract.vision import VisionProvider as VisionProvider

# Slash commands
from .approvals.app_names import describe_apps as describe_apps
from .approvals.app_names import resolve_app as resolve_app
from .approvals.grants import Grants as Grants
from .approvals.in_use import find_in_use as find_in_use
from .approvals.lasting import LastingGrants as LastingGrants
from .plugins.command_host import CannotAsk as CannotAsk
from .plugins.command_host import CommandHost as CommandHost

# Runtimes
from .approvals.kinds import build_request as build_request
from .approvals.protected import is_protected as is_protected
from .approvals.sites import wildcard_covers as wildcard_covers
from .contract.runtime_grants import RuntimeGrants as RuntimeGrants
from .drivers.base import TURN_END_SECONDS as TURN_END_SECONDS
from .drivers.base import Driver as Driver
from .drivers.base import with_notes as with_notes
from .drivers.browser_tool import BROWSER_TOOL as BROWSER_TOOL
from .drivers.gate import ApprovalGate as ApprovalGate
from .drivers.link import RuntimeLink as RuntimeLink
from .drivers.link import open_link as open_link
from .drivers.runtime import Availability as Availability
from .drivers.runtime import Launch as Launch
from .drivers.runtime import Runtime as Runtime
from .drivers.runtime import Surface as Surface
from .drivers.trial import try_a_cell as try_a_cell
from .runtimes.builtin.surface import BUILTIN_SURFACE as BUILTIN_SURFACE
from .ui.cards import mask_cards as mask_cards
from .ui.credentials import mask_credentials as mask_credentials
from .ui.images import image_type as image_type
from .wire.codec import decode as decode
from .wire.codec import encode as encode
from .wire.mcp import RESET_REPLY as RESET_REPLY
from .wire.mcp import TURN_METADATA as TURN_METADATA
from .wire.mcp import JsArguments as JsArguments
from .wire.mcp import text_result as text_result
from .wire.peer import INVALID_PARAMS as INVALID_PARAMS
from .wire.peer import RpcError as RpcError

# cu's files and processes
from .activity import log_activity as log_activity
from .system.artifacts import expire_artifacts as expire_artifacts
from .system.artifacts import save_artifact as save_artifact
from .system.launching import clean_environment as clean_environment
from .system.launching import find_program as find_program
from .system.launching import module_command as module_command
from .system.launching import spoken_command as spoken_command
from .system.mac_keyboard import typed_on_a_mac as typed_on_a_mac
from .system.paths import private_dir as private_dir
from .system.paths import state_dir as state_dir
from .system.process_groups import apart as apart
from .system.process_groups import kill_group as kill_group
from .system.processes import ProcessId as ProcessId
from .system.shared_files import locked as locked
from .system.shared_files import write_atomically as write_atomically
from .system.versioned_json import Versioned as Versioned
from .system.versioned_json import VersionedFile as VersionedFile

__version__: str
