"""The state of a local store, in words."""

from kgcluster.results.server import Status


def render_status(status: Status) -> str:
    if not status.running:
        return f"The store in {status.path} is not running."
    return (
        f"Neo4j {status.release} is running (process {status.pid}) on the store in {status.path}\n"
        f"  Browser  {status.browser_url}\n"
        f"  Bolt     {status.uri}\n"
        f"  Log in   as neo4j, with the password in {status.password_file}"
    )
