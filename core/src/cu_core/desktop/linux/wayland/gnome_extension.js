// Tells cu where the windows are and which app has copied, raises windows and pictures them. It sends no input: that
// goes through the remote desktop portal, which asks you first. `cu uninstall` removes it.
/* global global, Clutter, Gio, GLib, KeyboardManager, Main, Meta, Shell */
/* exported Service */

const INTERFACE = `<node><interface name="cu.Windows1">
  <method name="Scene"><arg type="s" direction="out"/></method>
  <method name="SurfaceAt"><arg type="i" direction="in"/><arg type="i" direction="in"/><arg type="u" direction="out"/></method>
  <method name="Activate"><arg type="u" direction="in"/></method>
  <method name="Close"><arg type="u" direction="in"/></method>
  <method name="KeepDrawing"><arg type="u" direction="in"/><arg type="b" direction="out"/></method>
  <method name="Picture"><arg type="u" direction="in"/><arg type="ay" direction="out"/></method>
  <method name="Keyboard"><arg type="s" direction="out"/></method>
  <method name="Claims"><arg type="u" direction="in"/><arg type="u" direction="in"/><arg type="b" direction="out"/></method>
  <method name="Copier"><arg type="i" direction="out"/><arg type="b" direction="out"/></method>
</interface></node>`;
const DRAWING_SECONDS = 60;

const idOf = (window) => window?.get_stable_sequence() ?? null;
const boxOf = (rect) => [rect.x, rect.y, rect.width, rect.height];

function kindOf(window) {
  const types = Meta.WindowType;
  const isAny = (...wanted) => wanted.includes(window.get_window_type());
  if (isAny(types.TOOLTIP, types.DND)) return "tip";
  if (isAny(types.DROPDOWN_MENU, types.POPUP_MENU, types.COMBO)) return "popup";
  const isApp = !window.is_override_redirect() && !isAny(types.DESKTOP, types.DOCK, types.SPLASHSCREEN, types.NOTIFICATION);
  return isApp ? "window" : "other";
}

function describe(actor) {
  const window = actor.meta_window;
  const frame = window.get_frame_rect();
  const isX11 = window.get_client_type() === Meta.WindowClientType.X11;
  // Without fractional scaling, the stage is measured in a monitor's own pixels.
  const monitorScale = window.get_monitor() < 0 ? 1 : global.display.get_monitor_scale(window.get_monitor());
  return {
    id: idOf(window),
    pid: window.get_pid(),
    kind: kindOf(window),
    frame: boxOf(frame),
    content: boxOf(frame),
    buffer: boxOf(window.get_buffer_rect()),
    scale: actor.get_resource_scale() > 1 ? 1 : monitorScale,
    title: window.get_title() ?? "",
    app_class: window.get_wm_class() ?? "",
    owner: idOf(window.get_transient_for()),
    is_modal: window.get_window_type() === Meta.WindowType.MODAL_DIALOG,
    is_dialog: window.get_window_type() === Meta.WindowType.DIALOG,
    is_showing: !window.minimized && window.located_on_workspace(global.workspace_manager.get_active_workspace()),
    is_x11: isX11,
    x11_id: isX11 ? parseInt(window.get_description(), 16) : 0,
  };
}

// An actor outlives its window while that fades out.
const actors = () => global.get_window_actors().filter((actor) => !actor.is_destroyed());

function actorOf(id) {
  const actor = actors().find((each) => idOf(each.meta_window) === id);
  if (!actor) throw new Error(`window ${id} has closed`);
  return actor;
}

class Service {
  enable() {
    this._clones = new Map();
    this._copier = [0, false];
    this._copies = global.display.get_selection().connect("owner-changed", (_, kind, source) => {
      if (kind !== Meta.SelectionType.SELECTION_CLIPBOARD) return;
      // Mutter lets a Wayland app copy only while it has the keyboard.
      const pid = /SourceWayland/.test(String(source)) ? global.display.focus_window?.get_pid() : 0;
      this._copier = [pid ?? 0, /SourceX11/.test(String(source))];
    });
    // On the shell's own connection, a sandboxed app that may talk to the shell could call this too.
    const flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION;
    const address = Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION, null);
    this._bus = Gio.DBusConnection.new_for_address_sync(address, flags, null, null);
    this._exported = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this._exported.export(this._bus, "/cu/Windows");
    this._name = Gio.bus_own_name_on_connection(this._bus, "cu.Windows1", Gio.BusNameOwnerFlags.NONE, null, null);
  }

  disable() {
    for (const id of [...this._clones.keys()]) this._stopDrawing(id);
    global.display.get_selection().disconnect(this._copies);
    Gio.bus_unown_name(this._name);
    this._exported.unexport();
    this._bus.close_sync(null);
  }

  Scene() {
    return JSON.stringify({
      surfaces: actors().map(describe).reverse(),
      focus: idOf(global.display.focus_window),
      pointer: global.get_pointer().slice(0, 2),
      is_taken: Main.modalCount > 0 || global.stage.get_key_focus() instanceof Clutter.Text,
    });
  }

  SurfaceAt(x, y) {
    let actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, x, y);
    while (actor && !(actor instanceof Meta.WindowActor)) actor = actor.get_parent();
    return idOf(actor?.meta_window) ?? 0;
  }

  Activate(id) {
    actorOf(id).meta_window.activate(global.display.get_current_time_roundtrip());
  }

  Close(id) {
    actorOf(id).meta_window.delete(global.display.get_current_time_roundtrip());
  }

  // An app stops drawing while its window is covered, unless the window has a clone. This one cannot be seen.
  KeepDrawing(id) {
    const known = this._clones.get(id);
    const clone = known?.clone ?? new Clutter.Clone({ source: actorOf(id), width: 1, height: 1, opacity: 0 });
    if (known) GLib.source_remove(known.timer);
    else Main.uiGroup.add_child(clone);
    const timer = GLib.timeout_add_seconds(GLib.PRIORITY_DEFAULT, DRAWING_SECONDS, () => this._stopDrawing(id));
    this._clones.set(id, { clone, timer });
    return !known;
  }

  _stopDrawing(id) {
    const { clone, timer } = this._clones.get(id);
    this._clones.delete(id);
    GLib.source_remove(timer);
    clone.destroy();
  }

  async PictureAsync([id], invocation) {
    try {
      const actor = actorOf(id);
      const texture = actor.paint_to_content(actor.meta_window.get_frame_rect()).get_texture();
      const png = Gio.MemoryOutputStream.new_resizable();
      await Shell.Screenshot.composite_to_stream(texture, 0, 0, -1, -1, 1, null, 0, 0, 1, png);
      png.close(null);
      const bytes = GLib.Variant.new_from_bytes(new GLib.VariantType("ay"), png.steal_as_bytes(), true);
      invocation.return_value(GLib.Variant.new_tuple([bytes]));
    } catch (error) {
      invocation.return_dbus_error("cu.Windows1.Failed", String(error));
    }
  }

  Keyboard() {
    // GNOME 51 has only the first, and older versions only the second.
    const backend = global.stage.context?.get_backend() ?? Clutter.get_default_backend();
    const keymap = backend.get_default_seat().get_keymap();
    const masks = Clutter.ModifierType;
    const held = masks.SHIFT_MASK | masks.CONTROL_MASK | masks.MOD1_MASK | masks.MOD4_MASK | masks.MOD5_MASK;
    const buttons = masks.BUTTON1_MASK | masks.BUTTON2_MASK | masks.BUTTON3_MASK;
    return JSON.stringify([
      KeyboardManager.getKeyboardManager().currentLayout?.groupIndex ?? 0,
      keymap.get_caps_lock_state(),
      keymap.get_num_lock_state(),
      Boolean(global.get_pointer()[2] & (held | buttons)),
    ]);
  }

  Copier() {
    return this._copier;
  }

  Claims(code, mask) {
    return global.display.get_keybinding_action(code, mask) !== Meta.KeyBindingAction.NONE;
  }
}
