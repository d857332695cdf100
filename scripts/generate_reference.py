#!/usr/bin/env python3
"""Write docs/reference/ from --help, the protos, the metrics and the alerts: generate_reference.py [BIN_FOLDER]

BIN_FOLDER holds tercet and tercetd, and is build/bin by default.
"""

import os
import re
import subprocess
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "<!-- Written by scripts/generate_reference.py. Change the source, and run that again. -->"
# --help starts each description in this column, or on the next line if the flag reaches it.
DESCRIPTION_COLUMN = 30
# A flag that at least this many commands have, in the same words, is described once.
SHARED_BY = 10
COMMENT = r"((?:^ *//.*\n)*)"
PROTOS = sorted((ROOT / "proto/tercet/v1").glob("*.proto"))


@dataclass(frozen=True)
class Option:
    name: str
    value: str
    default: str
    meaning: str


@dataclass(frozen=True)
class Help:
    summary: str
    usage: str
    options: list[Option]
    commands: dict[str, str]
    footer: str


def prose(text: str) -> str:
    """Escapes what Markdown would take for markup, outside code spans."""
    return re.sub(r"(`[^`]*`)|([*<|])", lambda found: found[1] or "\\" + found[2], text)


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def page(title: str, *parts: str) -> str:
    return "\n\n".join([f"# {title}", NOTICE, *parts]) + "\n"


def read_option(signature: str, meaning: str) -> Option:
    """`signature` is such as `--device TEXT:{auto,cpu}=auto ... Needs: --local`."""
    signature, *relations = re.split(r" (Needs|Excludes): ", signature)
    name, _, value = signature.partition(" ")
    notes = [meaning]
    if value.endswith(" REQUIRED"):
        value = value.removesuffix(" REQUIRED")
        notes.append("Required")
    if value.endswith(" ..."):
        value = value.removesuffix(" ...")
        if "repeatable" not in meaning:
            notes.append("Takes several")
    default = ""
    if found := re.fullmatch(r"((?:\[[^]]*\]|[^=[])*)=(.*)", value):
        value, default = found[1], found[2].removesuffix("[]")
    if found := re.fullmatch(r"\w+:\{(.*)\}", value):
        value = ", ".join(code(choice) for choice in re.findall(r"(,|[^,]+)(?:,|$)", found[1])).replace("|", "\\|")
    value = re.sub(r"\w+:\w+ in \[(.*) - (.*)\]", r"\1 to \2", value)
    for relation, others in zip(relations[::2], relations[1::2], strict=True):
        # --help lists these in the order of their addresses in memory, which varies.
        names = ", ".join(map(code, sorted(others.split())))
        notes.append(f"Needs {names}" if relation == "Needs" else f"Not with {names}")
    return Option(name.replace(",", ", "), value, default, ". ".join(notes).replace(".. ", ". "))


def read_help(*command: str | Path) -> Help:
    # The defaults that --help shows must not depend on who runs it.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("TERCET_", "XDG_"))}
    printed = subprocess.run([*command, "--help"], env=env, check=True, capture_output=True, text=True).stdout
    summary, usage, *lines, footer = printed.strip().splitlines()
    options, commands, section = [], {}, ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not line.startswith("  "):
            section = line or section
        elif line[:DESCRIPTION_COLUMN].strip():
            if following and not following[:DESCRIPTION_COLUMN].strip():
                signature, meaning = line.strip(), following.strip()
            else:
                signature, meaning = line[:DESCRIPTION_COLUMN].strip(), line[DESCRIPTION_COLUMN:].strip()
            if section == "Subcommands:":
                commands[signature] = meaning
            elif signature != "-h,--help":
                options.append(read_option(signature, meaning))
    return Help(summary, re.sub(r"^Usage: \S*?(?=tercetd? )", "", usage), options, commands, footer)


def option_table(options: Iterable[Option]) -> str:
    rows = ([code(option.name), option.value, code(option.default), prose(option.meaning)] for option in options)
    return table(["Argument", "Value", "Default", "Meaning"], rows)


def server_page(folder: Path) -> str:
    server = read_help(folder / "tercetd")
    return page("tercetd", prose(server.summary), prose(server.footer), option_table(server.options))


def client_page(folder: Path) -> str:
    top = read_help(folder / "tercet")
    commands = {name: read_help(folder / "tercet", name) for name in top.commands}
    counts = Counter(option for command in commands.values() for option in command.options)
    shared = [option for option, count in counts.items() if count >= SHARED_BY]
    index = ([f"[`{name}`](#tercet-{name})", prose(summary)] for name, summary in top.commands.items())
    parts = [prose(f"{top.summary} {top.footer}"), table(["Command", "Job"], index)]
    parts += ["## Shared flags", option_table(shared)]
    for name, command in commands.items():
        parts += [f"## tercet {name}", f"{prose(command.summary)}.", f"```text\n{command.usage}\n```"]
        if own := [option for option in command.options if option not in shared]:
            parts.append(option_table(own))
        if names := [code(option.name) for option in shared if option in command.options]:
            parts.append(f"It takes the [shared flags](#shared-flags) {', '.join(names)}.")
    return page("tercet", *parts)


def comment_text(comment: str) -> str:
    text = prose(" ".join(re.sub(r"^ *//", "", comment, flags=re.MULTILINE).split()))
    return re.sub(r"\bdocs/([\w/]+\.md)", r"[\g<0>](../\1)", text)


def type_link(name: str, target: str = "") -> str:
    """Links `name`, such as `repeated Item`, to its message or enum. Scalar types are in lower case."""
    last = name.split()[-1]
    return f"[`{name}`]({target}#{last.lower()})" if last[0].isupper() else code(name)


def service_sections(proto: Path) -> Iterator[str]:
    method = COMMENT + r" *rpc (\w+)\((.*?)\)\s+returns \((.*?)\)"
    for comment, name, body in re.findall(COMMENT + r"^service (\w+) \{\n((?s:.*?))^\}", proto.read_text(), re.M):
        yield f"## {name}"
        yield f"{comment_text(comment)} It is defined in [{proto.name}](../../{proto.relative_to(ROOT)})."
        rows = (
            [code(rpc), type_link(request, "messages.md"), type_link(response, "messages.md"), comment_text(meaning)]
            for meaning, rpc, request, response in re.findall(method, body, re.MULTILINE)
        )
        yield table(["Method", "Request", "Response", "Meaning"], rows)


def rpc_page() -> str:
    opening = "These services make up `tercet.v1`. [Clients](../clients.md#any-language) shows how to call them."
    return page("RPCs", opening, *(section for proto in PROTOS for section in service_sections(proto)))


def field_rows(body: str) -> Iterator[list[str]]:
    """A member of a `oneof` also gets that group's comment."""
    group = ""
    line = COMMENT + r"^( +)(?:oneof \w+ \{|([\w. ]+) (\w+) = \d+;)"
    for comment, indent, kind, name in re.findall(line, body, re.MULTILINE):
        if not name:
            group = comment
        else:
            yield [code(name), type_link(kind), comment_text(group + comment if len(indent) > 2 else comment)]


def type_sections(text: str) -> Iterator[str]:
    definition = re.compile(COMMENT + r"^(message|enum) (\w+) \{(?:\}|\n((?s:.*?))^\})", re.MULTILINE)
    nested = re.compile(r"(?:^  //.*\n)*^  (?:message|enum) (?s:.*?)^  \}\n", re.MULTILINE)
    for comment, keyword, name, body in definition.findall(text):
        yield from (f"### {name}", comment_text(comment))
        if keyword == "enum":
            values = re.findall(COMMENT + r"^ +(\w+) = \d+;", body, re.MULTILINE)
            yield table(["Value", "Meaning"], ([code(value), comment_text(meaning)] for meaning, value in values))
        elif rows := list(field_rows(nested.sub("", body))):
            yield table(["Field", "Type", "Meaning"], rows)
        for inner in nested.findall(body):
            yield from type_sections(textwrap.dedent(inner))


def message_page() -> str:
    parts = ["These are the messages and enums of the [RPCs](rpcs.md), with their defaults and limits."]
    for proto in PROTOS:
        text = proto.read_text()
        parts += [f"## {proto.name}", *map(comment_text, text.partition("syntax =")[0].split("\n//\n"))]
        parts += type_sections(text)
    return page("Messages", *filter(None, parts))


def label_names(statement: str, function: str) -> list[str]:
    """The labels of the metric that `statement` declares, which it or the rest of its `function` adds."""
    if found := re.search(r"(?s)(?:Counters|Histograms)<.*\{(.*?)\}\}$", statement):
        return re.findall(r"\w+", found[1])
    if found := re.search(r"auto& (\w+) =", statement):
        statement = "".join(re.findall(rf"\b{found[1]}\s*\.Add\([^;]*", function))
    elif found := re.search(r"\.Add\((\w+)\)|\bgauge\(", statement):
        statement = re.findall(rf"Labels {found[1] or 'labels'} = [^;]*", function)[0]
    return list(dict.fromkeys(re.findall(r'\{"(\w+)", ', statement)))


def metric_rows() -> Iterator[list[str]]:
    declaration = r'(?i)(gauge|counter|histogram)\((?:\w+, )?"(\w+)",\s+"(.*?)"'
    for function in re.split(r"(?m)^\}", (ROOT / "server/metrics/metrics.cc").read_text()):
        for statement in function.split(";\n"):
            if found := re.search(declaration, statement):
                labels = ", ".join(map(code, label_names(statement, function)))
                yield [code(found[2]), found[1].lower(), labels, prose(found[3])]


def alert_rows() -> Iterator[list[str]]:
    rule = r'(?s)alert: (\w+).*?for: (\w+).*?summary: "(.*?)"\n +action: (.*?)\n'
    for name, duration, summary, action in re.findall(rule, (ROOT / "deploy/prometheus/alerts.yml").read_text()):
        summary = re.sub(r"\{\{ \$(?:labels\.)?(\w+).*?\}\}", lambda found: found[1].upper(), summary)
        yield [code(name), duration, prose(summary), prose(action)]


def metrics_page() -> str:
    problems = re.findall(r'(?m)^    \{"(\w+)",', (ROOT / "kernels/gpu_problem.cc").read_text())
    return page(
        "Metrics and alerts",
        "## Metrics",
        table(["Metric", "Type", "Labels", "Meaning"], sorted(metric_rows())),
        f"The `reason` of `tercet_fallback_active` is `none`, or one of {', '.join(map(code, problems))}.",
        "## Alerts",
        "[alerts.yml](../../deploy/prometheus/alerts.yml) has the threshold of each.",
        table(["Alert", "After", "Summary", "Action"], alert_rows()),
    )


def pages(folder: Path) -> dict[str, str]:
    return {
        "tercet.md": client_page(folder),
        "tercetd.md": server_page(folder),
        "rpcs.md": rpc_page(),
        "messages.md": message_page(),
        "metrics.md": metrics_page(),
    }


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/bin"
    for name, text in pages(folder).items():
        (ROOT / "docs/reference" / name).write_text(text)


if __name__ == "__main__":
    main()
