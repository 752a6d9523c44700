"""The jars of a release: fetched once by their coordinates, and checked before every start."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from kgcluster import progress
from kgcluster.errors import ServerError

_PARALLEL_DOWNLOADS = 8


def ensure_jars(release: str) -> Path:
    """The folder, shared by all stores, that now holds this release's jars and no others."""
    cache = Path(os.environ.get("KGCLUSTER_CACHE") or user_cache_path("kgcluster", False))
    folder = cache.expanduser().resolve() / f"neo4j-{release}"
    folder.mkdir(parents=True, exist_ok=True)
    sums = pinned_sums(release)
    paths = {coordinates: folder / jar_name(coordinates) for coordinates in sums}
    with FileLock(folder / "lock"):
        for stray in set(folder.glob("*.jar")) - set(paths.values()):
            stray.unlink()  # it would be on the class path, unchecked
        missing = {jar: sums[jar] for jar in sums if _sha256(paths[jar]) != sums[jar]}
        if missing:
            with progress.task(f"Fetching Neo4j {release}", len(missing)) as advance:
                _fetch_all(missing, folder, advance)
    return folder


def pinned_sums(release: str) -> dict[str, str]:
    """The SHA-256 sum of each jar, by `group:artifact:version[:classifier]`."""
    listing = files("kgcluster.server").joinpath(f"releases/{release}.txt").read_text("utf-8")
    return {coordinates: digest for digest, coordinates in map(str.split, listing.splitlines())}


def jar_name(coordinates: str) -> str:
    return coordinates.replace(":", "-") + ".jar"


def download(coordinates: str, folder: Path) -> Path:
    """Fetch one jar into a folder laid out as a Maven repository, unless it is there. Unchecked."""
    from jgo.maven import MavenContext
    from requests import RequestException

    mirror = os.environ.get("KGCLUSTER_MAVEN_MIRROR")
    context = MavenContext(
        repo_cache=folder,
        local_repos=[],
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=30,
    )
    group, artifact, version, *classifier = coordinates.split(":")
    try:
        component = context.project(group, artifact).at_version(version)
        return Path(component.artifact(*classifier).resolve())
    except (RequestException, RuntimeError):
        # The library's message holds the address, and a mirror's address may hold a password.
        raise ServerError(
            f"Cannot fetch {coordinates} from {'your Maven mirror' if mirror else 'Maven Central'}"
            ". The local server is downloaded once, which needs a network. Check the connection "
            "or KGCLUSTER_MAVEN_MIRROR, or set NEO4J_URI to use another server."
        ) from None


def _fetch_all(sums: dict[str, str], folder: Path, advance: progress.Advance) -> None:
    incoming = folder / "incoming"
    shutil.rmtree(incoming, ignore_errors=True)  # half a download would be taken for a whole one

    def fetch(coordinates: str) -> None:
        jar = download(coordinates, incoming)
        if _sha256(jar) != sums[coordinates]:
            raise ServerError(
                f"The download of {coordinates} does not have the expected SHA-256 sum, so it was "
                "discarded. Try again; if it persists, something on the way alters the file."
            )
        jar.replace(folder / jar_name(coordinates))

    pool = ThreadPoolExecutor(_PARALLEL_DOWNLOADS)
    try:
        for _ in pool.map(fetch, sums):
            advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(incoming, ignore_errors=True)


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as jar:
        return hashlib.file_digest(jar, "sha256").hexdigest()
