"""Office work in real desktop apps, in the style of OSWorld: each task is judged by the files that it leaves."""
