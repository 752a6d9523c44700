"""What `browse` and `demo` say in the terminal."""

from kgcluster.results.presenting import BrowserLink


def render_link(link: BrowserLink) -> str:
    lines = [f"Neo4j Browser: {link.url.partition('?')[0]}"]
    if link.password_file:
        lines.append(f"Log in as neo4j, with the password in {link.password_file}")
    lines += ["Then run:", "", *(f"  {line}" for line in link.query.splitlines())]
    if link.saved:
        lines += ["", "Drag these into Browser, to style the graph and keep the queries:"]
        lines += (f"  {path}" for path in link.saved)
    return "\n".join(lines)
