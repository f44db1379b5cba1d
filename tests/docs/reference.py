"""The text of docs/reference.md, from the declarations."""

from pathlib import Path

from workbench.cli.listing import parameters, sections
from workbench.experiment.storage import presets, read

HEAD = Path(__file__).with_name("reference-head.md").read_text(encoding="utf-8")


def _entry(spec):
    lines = [f"### `{spec.kind}`: {spec.title}", spec.advice()]
    if rule := getattr(spec, "rule_text", ""):
        lines.append(f"```text\n{rule}\n```")
    source = getattr(spec, "source", "")
    if isinstance(source, str) and source:  # a testbed's is a method, for its file
        lines.append(f"Source: {source}.")
    rows = [
        f"| `{name}` | `{default}` | {help} | {takes} |"
        for name, default, help, takes in parameters(spec)
    ]
    if rows:
        lines.append("\n".join(["| Key | Default | Meaning | Takes |", "|---|---|---|---|", *rows]))
    return "\n\n".join(filter(None, lines))


def text():
    parts = [HEAD.strip()]
    for heading, specs in sections().items():
        parts += [f"## {heading}", *map(_entry, specs)]
    rows = (f"| `{name}` | {read(path)['description']} |" for name, path in presets().items())
    return "\n\n".join([*parts, "## Presets", "\n".join(["| Name | |", "|---|---|", *rows])]) + "\n"
