"""The help of one command: a plain usage line, and options under headings."""

from typing import Any, ClassVar

from typer.core import TyperArgument, TyperCommand


class SectionedCommand(TyperCommand):
    sections: ClassVar[dict[str, str]] = {}
    """Headings, by the name of the first option under each."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_usage(p) for p in self.params if isinstance(p, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        starts = {"uri": "Connection", **self.sections}
        listed: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        heading = "Options"
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):
                listed["Arguments"].append((_name(parameter), parameter.help or ""))
            elif record := parameter.get_help_record(ctx):
                heading = starts.get(parameter.name or "", heading)
                listed.setdefault(heading, []).append(record)
        for heading, records in listed.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def _name(argument: TyperArgument) -> str:
    return (argument.metavar or argument.name or "").strip("[].").upper()


def _usage(argument: TyperArgument) -> str:
    name = _name(argument) + ("" if argument.nargs == 1 else "...")
    return name if argument.required else f"[{name}]"
