"""How far a cell got, for the error of one that is cut short. Without it a model repeats what was already done."""

from itertools import groupby

MAX_STEPS_SHOWN = 40


class Progress:
    def __init__(self) -> None:
        self.running: list[str] = []
        self._actions: list[str] = []
        self._others = 0

    def start(self, name: str, arguments: list[object]) -> str:
        """Returns the call's label. It shows only indexes, since text may be a password or quote a page."""
        indexes = [str(each) for each in arguments[1:2] if type(each) is int]
        self.running.append(label := f"{name}({indexes[0]})" if indexes else name)
        return label

    def finish(self, label: str, *, is_action: bool, has_failed: bool) -> None:
        self.running.remove(label)
        if is_action:
            self._actions.append(f"{label} (failed)" if has_failed else label)
        else:
            self._others += 1

    def describe(self, code: str) -> str:
        steps = [
            label + (f" {count} times" if (count := len(list(same))) > 1 else "")
            for label, same in groupby(self._actions)
        ]
        if len(steps) > MAX_STEPS_SHOWN:
            steps = [f"{len(self._actions)} actions, ending with", *steps[-MAX_STEPS_SHOWN:]]
        steps += [f"{self._others} read(s)"] if self._others else []
        running = ", ".join(dict.fromkeys(self.running))
        doing = (
            f"{running}, which may have taken effect"
            if running
            else f"the cell's own code, {code.strip()[:80]!r}"
        )
        return f"Finished: {', '.join(steps) or 'no operation'}.\nRunning: {doing}"
