"""Records a desktop task as a flow, and replays that on fresh files with other values."""

import inspect
import json
import re
from typing import NamedTuple

from tasks.desktop import catalogue
from tasks.desktop.playing import TASKS, Outcome, play_task


class Variation(NamedTuple):
    """The replay's files and judge are the task's own, with `other` written in place of `recorded`."""

    recorded: str
    other: str


VARIATIONS = {
    "calc_totals": Variation("sales.csv", "autumn.csv"),
    "calc_new_rows": Variation("sales.csv", "autumn.csv"),
    "calc_sort": Variation("sales.csv", "autumn.csv"),
    "calc_pie_chart": Variation("chart.xlsx", "pie.xlsx"),
    "calc_to_editor": Variation("sales.csv", "autumn.csv"),
    "writer_far_clause": Variation("terms.fodt", "deal.fodt"),
    "writer_replace": Variation("vendor", "seller"),
    "writer_heading_and_table": Variation("Costs", "Prices"),
    "writer_to_pdf": Variation("terms.pdf", "deal.pdf"),
    "impress_two_slides": Variation("Risks", "Gains"),
    "evince_far_page": Variation("terms.pdf", "deal.pdf"),
    "firefox_form": Variation("Zoë 李", "Åsa 王"),
    "firefox_to_editor": Variation("hours.html", "times.html"),
    "gimp_scale_and_export": Variation("small.jpg", "half.jpg"),
    "gimp_flip": Variation("photo.png", "view.png"),
    "thunar_rename": Variation("final.txt", "last.txt"),
    "thunar_drag_a_copy": Variation("bill.txt", "receipt.txt"),
    "database_far_row": Variation("bolt", "rivet"),
    "tk_form": Variation("Ada", "Grace"),
}


def _varied(name):
    """The task's function, from its source with the other value."""
    source = inspect.getsource(TASKS[name].prepare)
    scope = dict(vars(catalogue))
    exec(source[re.search("(?m)^def ", source).start() :].replace(*VARIATIONS[name]), scope)
    return scope[name]


def replay(desk, name):
    task, flow, (recorded, other) = TASKS[name], name.replace("_", "-"), VARIATIONS[name]
    options = {"params": {"value": recorded}, "inside": {"value": True}}
    save = f"await cua.flows.save('{flow}', {json.dumps(options)})"
    if not (saved := play_task(desk, task._replace(cells=(*task.cells, save)))).is_done:
        return saved._replace(transcript=f"The recording failed:\n{saved.transcript}")
    run = f"void await cua.flows.run('{flow}', {json.dumps({'value': other})}, {{timeoutMs: 85000}})"
    ran = play_task(desk, task._replace(cells=(run,), prepare=_varied(name)))
    return Outcome(ran.is_done, saved.transcript.partition(save)[2] + ran.transcript, ran.printed)
