"""The jars of a release: fetched once by their coordinates, and checked before every start."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import requests
from filelock import FileLock
from platformdirs import user_cache_path
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from kgcluster import progress
from kgcluster.errors import ServerError

_PARALLEL_DOWNLOADS = 8
_RETRIES = Retry(total=3, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504))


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


def download(coordinates: str, folder: Path, session: requests.Session | None = None) -> Path:
    """Fetch one jar into a folder, unless it is there. Its sum is not checked."""
    from jgo.maven import MavenContext

    jar = folder / jar_name(coordinates)
    if jar.exists():
        return jar
    # jgo knows the repository and its layout, but would open two connections for each jar.
    maven, mirror = MavenContext(), os.environ.get("KGCLUSTER_MAVEN_MIRROR")
    group, name, version, *classifier = coordinates.split(":")
    artifact = maven.project(group, name).at_version(version).artifact(*classifier)
    repository = (mirror or maven.remote_repos["central"]).rstrip("/")
    url = f"{repository}/{artifact.component.path_prefix.as_posix()}/{artifact.filename}"
    try:
        response = (session or requests).get(url, timeout=60)
        response.raise_for_status()
    except requests.RequestException:
        # The library's message holds the address, and a mirror's address may hold a password.
        raise ServerError(
            f"Cannot fetch {coordinates} from {'your Maven mirror' if mirror else 'Maven Central'}"
            ". The local server is downloaded once, which needs a network. Check the connection "
            "or KGCLUSTER_MAVEN_MIRROR, or set NEO4J_URI to use another server."
        ) from None
    folder.mkdir(parents=True, exist_ok=True)
    draft = jar.with_suffix(".part")
    draft.write_bytes(response.content)
    return draft.replace(jar)


def _fetch_all(sums: dict[str, str], folder: Path, advance: progress.Advance) -> None:
    def fetch(coordinates: str) -> None:
        (folder / jar_name(coordinates)).unlink(missing_ok=True)
        jar = download(coordinates, folder, session)
        if _sha256(jar) != sums[coordinates]:
            jar.unlink()
            raise ServerError(
                f"The download of {coordinates} does not have the expected SHA-256 sum, so it was "
                "discarded. Try again; if it persists, something on the way alters the file."
            )

    with requests.Session() as session, ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRIES))
        try:
            for _ in pool.map(fetch, sums):
                advance(1)
        finally:
            pool.shutdown(cancel_futures=True)


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as jar:
        return hashlib.file_digest(jar, "sha256").hexdigest()
