"""kgcluster beside its peers, on one machine in one run. Prints the table of docs/benchmarks.md.

    python benchmarks/speed [JOB...] [--data FOLDER] [--graph-tool PYTHON]

Profiles, and the jobs that had to be left out, go to standard error.
"""

import argparse
import platform
import shutil
import sys
from pathlib import Path

import commands
import hbam
import ihrm
import load
import pipeline
import psutil
import reasoning
import report
from measuring import Settings, UnavailableError

JOBS = {
    "gds": pipeline.beside_gds,
    "profile": hbam.beside_bisecting_kmeans,
    "hbam": hbam.beside_fasterpam,
    "load": load.beside_importers,
    "lubm": reasoning.beside_owlrl,
    "copies": reasoning.beside_reasonable,
    "closure": reasoning.beside_clingo,
    "scaling": pipeline.scaling,
    "ihrm": ihrm.beside_graph_tool,
    "sweeps": ihrm.sweeps,
    "report": report.in_a_browser,
    "start": commands.start_up,
    "commands": commands.on_every_shape,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, help="the folder with LUBM and the Gene Ontology")
    parser.add_argument("--java", type=Path, default=shutil.which("java"), help="Java 17, for GDS")
    parser.add_argument("--graph-tool", type=Path, metavar="PYTHON", help="one that has graph_tool")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - JOBS.keys():
        parser.error(f"there is no job {min(unknown)}")
    settings = Settings(*(getattr(arguments, name) for name in Settings._fields))

    memory = psutil.virtual_memory().total / 2**30
    print(f"{psutil.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}\n")
    print("| Name | Job | kgcluster | Peer | Ratio |\n|---|---|---|---|---|", flush=True)
    for name in (name for name in JOBS if name in (arguments.jobs or JOBS)):
        try:
            for row in JOBS[name](settings):
                print(f"| `{name}` | {' | '.join(row)} |", flush=True)
        except UnavailableError as error:
            print(f"Left out {name}: it needs {error}.", file=sys.stderr)


if __name__ == "__main__":
    main()
