// Stands in for the few calls of Carbon, CoreFoundation and CoreGraphics that cu makes, with Apple's argument types.
#include <stdbool.h>
#include <stdint.h>

// What the keys from code 0 on type: plain, with Shift and with Command. Tests fill it in; 0 is a dead key.
uint16_t layout[3][51];
uint16_t with_option; // What key 0 types with Option.
bool has_layout = true;
int sources_held;

static char source, data, property;
const void *kTISPropertyUnicodeKeyLayoutData = &property;

void *TISCopyCurrentKeyboardLayoutInputSource(void) { return sources_held++, &source; }

void *TISGetInputSourceProperty(void *given, const void *key) {
  return has_layout && given == &source && key == &property ? &data : 0;
}

const void *CFDataGetBytePtr(void *given) { return given == &data ? layout : 0; }

void CFRelease(void *given) { sources_held -= given == &source; }

uint8_t LMGetKbdType(void) { return 198; }

int32_t UCKeyTranslate(const void *table, uint16_t code, uint16_t action, uint32_t modifiers, uint32_t keyboard,
                       uint32_t options, uint32_t *dead_keys, unsigned long room, unsigned long *length,
                       uint16_t *units) {
  enum { command = 0x100 >> 8, shift = 0x200 >> 8, option = 0x800 >> 8 };
  if (table != layout || code > 50 || action || keyboard != 198 || options || *dead_keys || !room) return -50;
  units[0] = layout[modifiers == shift ? 1 : modifiers == command ? 2 : 0][code];
  if (modifiers == option && !code) units[0] = with_option;
  *length = units[0] != 0;
  return 0;
}

typedef struct {
  uint32_t id, place, options;
  uint64_t events;
  int32_t tapping_process, tapped_process;
  bool enabled;
  float least_latency, mean_latency, most_latency;
} Tap;

int32_t service_pid;

int32_t CGGetEventTapList(uint32_t room, Tap *taps, uint32_t *count) {
  enum { filters, only_listens };
  const Tap all[] = {
      {1, 1, filters, ~0ull, service_pid, 0, true},
      {2, 1, only_listens, ~0ull, service_pid, 0, true},
      {3, 1, filters, ~0ull, service_pid, 0, false},
      {4, 1, filters, ~0ull, 1, service_pid, true},
      {5, 2, filters, ~0ull, service_pid, 1, true},
  };
  for (*count = 0; *count < room && *count < 5; ++*count) taps[*count] = all[*count];
  return 0;
}
