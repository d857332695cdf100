"""An MCP server on standard input and output. Each tool checks its paths, and runs one `tercet` command."""

import argparse
import inspect
import os
import signal
import sys
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

try:
    from mcp.server.mcpserver import Context, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import Tool, ToolAnnotations
    from pydantic import Field
except ImportError as error:
    if __name__ != "__main__":
        raise
    print(f"tercet: {error}; install the MCP SDK with pip install 'mcp>=2.4,<3'", file=sys.stderr)
    sys.exit(2)

from tercet import __version__
from tercet._mcp_commands import Commands
from tercet._mcp_paths import inside, tree_inside

INSTRUCTIONS = """\
Tercet searches Python and Rust, and checks ports of Python code. Paths are relative to the served folder, and must \
stay inside it. To port a package: call plan, write the functions that are ready, and call verify after each change. \
A message may name a flag, such as --cases. If the tool has no such argument, it is a key under [tool.tercet] in \
pyproject.toml."""

Page = Annotated[int, Field(ge=1)]
Hits = Annotated[int, Field(ge=1, le=100, description="How many hits")]
Language = Literal["python", "rust"] | None
Name = Annotated[str, Field(min_length=1)]
Tolerance = Annotated[float, Field(ge=0)] | None
Package = Annotated[str, Field(description="A package's folder or a file; by default, that of [tool.tercet]")]


class Tools:
    """The docstrings are what the agent reads."""

    def __init__(self, commands: Commands) -> None:
        self._commands = commands
        self._results: list[Path] = []  # What each verify found, oldest first.

    async def _run(
        self, context: Context, tool: str, page: int, command: str, words: Sequence[str], flags: Mapping[str, object]
    ) -> str:
        return await self._commands.paged(
            tool,
            (command, words, flags),
            page,
            lambda: self._commands.run(command, flags, words, context.report_progress),
        )

    async def search(
        self, context: Context, query: Name, path: str = "", language: Language = None, k: Hits = 8, page: Page = 1
    ) -> str:
        """Find Python or Rust code by what it does, or by its name. `path` keeps the hits to one file or folder.

        Edits are searchable at once."""
        # `tercet` would split a word such as [a,b] as a list.
        words = [f" {query}" if query.startswith("[") else query]
        flags = {"path": path and inside(path), "language": language}
        return await self._run(context, "search", page, f"search -k {k}", words, flags)

    async def similar(
        self,
        context: Context,
        path: str,
        line: Annotated[int, Field(ge=1)],
        language: Language = None,
        k: Hits = 8,
        page: Page = 1,
    ) -> str:
        """Find code like the definition at a line of a file, such as its copies, or its counterpart in Rust."""
        flags = {"like": f"{inside(path)}:{line}", "language": language}
        return await self._run(context, "similar", page, f"search -k {k}", [], flags)

    async def api(
        self, context: Context, path: str = ".", private: bool = False, against: str = "", page: Page = 1
    ) -> str:
        """List the public API of a Python package or file, with signatures and lines. It imports nothing.

        With `against`, the path of an older version, it lists the changes and says which break callers."""
        flags = {"against": inside(against)} if against else {"lines": True, "private": private}
        if against and not (os.path.exists(inside(against)) and os.path.exists(inside(path))):
            # `tercet` would take it as a git revision, whose files may lie outside the folder.
            raise ToolError(
                f"{against if os.path.exists(inside(path)) else path} does not exist; give a path, not a revision"
            )
        return await self._run(context, "api", page, "api", [inside(path)], flags)

    async def callers(
        self, context: Context, name: Name, path: Package = "", callees: bool = False, page: Page = 1
    ) -> str:
        """List what calls a Python function, method or class, such as `Cart.total`. With `callees`, what it calls."""
        flags = {"callees" if callees else "callers": name}
        return await self._run(context, "callers", page, "plan", [inside(path)] if path else [], flags)

    async def plan(
        self,
        context: Context,
        path: Package = "",
        entry: Annotated[str, Field(description="Keep only this definition and what it needs")] = "",
        target: Literal["rust", "wasm"] | None = None,
        all: Annotated[bool, Field(description="Do not cut long lists short")] = False,
        progress: Annotated[str, Field(description="A file that `tercet verify --results` wrote earlier")] = "",
        page: Page = 1,
    ) -> str:
        """Put a Python package's definitions in an order for porting, with blockers, hazards and what is ready next.

        Each definition shows its verdict from the latest verify that covered it, even if it was edited since."""
        results = ([inside(progress)] if progress else []) + list(map(str, self._results))
        flags = {"entry": entry, "target": target, "all": all, "progress": results}
        return await self._run(context, "plan", page, "plan", [inside(path)] if path else [], flags)

    async def check_syntax(
        self,
        context: Context,
        path: str = ".",
        python_version: Annotated[str, Field(description="Also report syntax newer than this, such as 3.9")] = "",
        page: Page = 1,
    ) -> str:
        """List the syntax errors of the Python files and notebooks under a path. It runs nothing."""
        return await self._run(
            context, "check_syntax", page, "parse", [inside(path)], {"python_version": python_version}
        )

    async def verify(
        self,
        context: Context,
        reference: Annotated[str, Field(description="The original: a .py file, or a module's dotted name")] = "",
        port_module: Annotated[str, Field(pattern=r"^(\w+(\.\w+)*)?$", description="The port's dotted name")] = "",
        functions: Annotated[Sequence[Name], Field(description="Only these functions, classes or methods")] = (),
        cases: Annotated[int | None, Field(ge=1, description="For each function")] = None,
        seconds: Annotated[float | None, Field(gt=0, description="A budget for all of a reference's cases")] = None,
        seed: Annotated[int | None, Field(ge=0)] = None,
        page: Page = 1,
    ) -> str:
        """RUNS CODE: calls a Python module and its port on generated inputs, and shows the smallest that differ.

        The reference and the port default to those of [tool.tercet] in pyproject.toml, which is the only place for a
        port that is a command. Build the port first. Earlier failures are tried first, so call it again after a fix."""
        words = [inside(reference)] if reference else []
        flags = {
            "port_module": port_module,
            "function": list(functions),
            "cases": cases,
            "seconds": seconds,
            "seed": seed,
        }

        async def run() -> list[str]:
            results = self._commands.scratch / f"{uuid.uuid4()}.jsonl"
            try:
                return await self._commands.run("verify", flags | {"results": results}, words, context.report_progress)
            finally:
                if results.exists():
                    self._results.append(results)

        return await self._commands.paged("verify", (words, flags), page, run)

    async def compare(
        self,
        context: Context,
        expected: str,
        actual: str,
        preset: Literal["exact", "numpy", "torch", "math"] | None = None,
        rtol: Tolerance = None,
        atol: Tolerance = None,
        ulp: Annotated[int | None, Field(ge=0)] = None,
        key: Annotated[str, Field(description="Join rows on this key or column")] = "",
        page: Page = 1,
    ) -> str:
        """Show where two outputs differ: files of JSON, JSON Lines, CSV, .npy, .npz or safetensors, or two folders."""
        words = [tree_inside(expected), tree_inside(actual)]
        flags = {"preset": preset, "rtol": rtol, "atol": atol, "ulp": ulp, "key": key}
        return await self._run(context, "compare", page, "compare", words, flags)


class StrictServer(MCPServer[None]):
    """The SDK ignores an unknown argument, and the answer would then be to another question."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                raise ToolError(f"{name} has no argument {unknown[0]!r}; it takes {', '.join(known)}")
        return await super().call_tool(name, arguments, context)


def new_server(tools: Tools) -> MCPServer[None]:
    server = StrictServer("tercet", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    runs_code = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=True)
    for name in ("search", "similar", "api", "callers", "plan", "check_syntax", "verify", "compare"):
        tool = getattr(tools, name)
        server.add_tool(
            tool,
            description=inspect.getdoc(tool),
            annotations=runs_code if name == "verify" else reads,
            structured_output=False,  # It would send each text twice.
        )
    return server


def main() -> None:
    parser = argparse.ArgumentParser(prog="tercet mcp", description="Serve tools to a coding agent, by MCP.")
    parser.add_argument("folder", nargs="?", default=".", help="the folder that the tools stay in")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--server", default=os.environ.get("TERCET_SERVER", ""), help="also TERCET_SERVER")
    where.add_argument("--local", action="store_true", help="use a private server, even if one is running")
    arguments = parser.parse_args()
    try:
        os.chdir(arguments.folder)
    except OSError as error:
        parser.exit(2, f"tercet: cannot serve {arguments.folder}: {error.strerror}\n")
    commands = Commands("" if arguments.local else arguments.server, arguments.local)

    def stop(number: int, frame: object) -> None:
        commands.close()
        os._exit(128 + number)  # An orderly exit would wait for the thread that reads standard input.

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    try:
        new_server(Tools(commands)).run()
    finally:
        commands.close()


if __name__ == "__main__":
    main()
