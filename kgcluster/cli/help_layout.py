"""The help of one command: a plain usage line, and options under headings."""

from typing import Any

from typer.core import TyperArgument, TyperCommand

# By the name of the first option under each.
_HEADINGS = {
    "where": "Entities",
    "hierarchies": "Reasoning",
    "only": "Features",
    "learner": "Labels",
    "fine": "Options of hbam-profile",
    "p": "Options of hbam",
    "chains": "Options of ihrm and hrm",
    "scheduler": "Large graphs",
    "uri": "Connection",
}


class SectionedCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_usage(p) for p in self.params if isinstance(p, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        listed: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        heading = "Options"
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):
                listed["Arguments"].append((_name(parameter), parameter.help or ""))
            elif record := parameter.get_help_record(ctx):
                heading = _HEADINGS.get(parameter.name or "", heading)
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
