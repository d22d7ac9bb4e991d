"""`moments add` on a Dask cluster.

Each game goes to a worker, which runs its own `moments` binary and sends back a library of that
one game to be merged here. Machines share no disk, and workers need not have this file.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import time
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker, get_worker

POLL_SECONDS = 0.25
# A game that is started more often than this outlasts the workers, and would go round for ever.
MOST_STARTS = 4
FETCH_SECONDS = 1800


class MomentsError(Exception):
    """A `moments` command failed, for the reason that it printed."""


@dataclass(frozen=True)
class Settings:
    """`frames` and `seed` are those of `moments add`; see `--help` for the others."""

    library: Path = Path("library")
    frames: int | None = None
    seed: int = 0
    binary: str = "moments"
    worker_binary: str = "moments"
    worker_threads: int = 1
    ahead: int = 200
    worker_timeout: float = 3600
    ignore_movie_hash: bool = False

    def budget(self) -> list[str]:
        frames = [] if self.frames is None else [f"--frames={self.frames}"]
        return [f"--seed={self.seed}", *frames]

    def add_options(self) -> list[str]:
        return self.budget() + (["--ignore-movie-hash"] if self.ignore_movie_hash else [])


def on_disk(name: str) -> Path:
    """The file that JSON names, where U+FFFD stands for each byte that is not UTF-8."""
    path = Path(name)
    if "\ufffd" not in name or path.exists():
        return path
    folder = on_disk(str(path.parent))
    alike = [
        p for p in folder.iterdir() if os.fsencode(p.name).decode(errors="replace") == path.name
    ]
    if len(alike) != 1:
        raise MomentsError(f"{name}: {len(alike)} files have such a name; rename them in UTF-8")
    return alike[0]


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    member: str | None = None
    """The part of an archive that is meant."""

    @classmethod
    def read(cls, name: str, member: str | None = None) -> "File":
        path = on_disk(name)
        return cls(path.name, path.read_bytes(), member)

    def write(self, folder: Path) -> Path:
        """Keeps the file's own name, which a game or a movie is called after."""
        folder.mkdir(exist_ok=True)
        path = folder / Path(self.name).name
        path.write_bytes(self.content)
        return path / self.member if self.member else path


@dataclass(frozen=True)
class Job:
    rom: File
    patch: File | None
    firmware: list[File]
    profile: File | None
    movies: list[File]

    @classmethod
    def read(cls, planned: dict[str, Any]) -> "Job":
        return cls(
            File.read(planned["rom"], planned["member"]),
            File.read(planned["patch"], planned["patch_member"]) if planned["patch"] else None,
            [File.read(name) for name in planned["firmware"]],
            File.read(planned["profile"]) if planned["profile"] else None,
            [File.read(name) for name in planned["movies"]],
        )


def run(binary: str, *arguments: str) -> dict[str, Any]:
    """Gives a command's JSON. Files at fault do not stop a command, and are listed there."""
    done = subprocess.run([binary, "--json", *arguments], capture_output=True, encoding="utf-8")
    if not done.stdout:
        raise MomentsError(done.stderr.strip() or f"{binary} ended with status {done.returncode}")
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def version(binary: str) -> str:
    return subprocess.check_output([binary, "--version"], encoding="utf-8").strip()


def crawl(job: Job, settings: Settings, expected_version: str) -> bytes:
    """Runs on a worker. Gives the game's library as a zip."""
    worker = get_worker()
    worker.log_event(str(worker.get_current_task()), "started")
    if (found := version(settings.worker_binary)) != expected_version:
        raise MomentsError(f"a worker has {found}, and the driver {expected_version}")
    with TemporaryDirectory(prefix="moments-job-") as name:
        folder, library = Path(name), Path(name, "library")
        arguments = [f"--library={library}", f"--threads={settings.worker_threads}"]
        arguments += [str(job.rom.write(folder / "rom")), *settings.add_options()]
        for part in job.firmware:
            part.write(folder / "rom")
        if job.patch:
            arguments.append(f"--patch={job.patch.write(folder / 'patch')}")
        if job.profile:
            arguments.append(f"--profile={job.profile.write(folder / 'profile')}")
        for number, movie in enumerate(job.movies):
            arguments.append(f"--movie={movie.write(folder / f'movie-{number}')}")
        report = run(settings.worker_binary, "add", *arguments)
        if not report["games"]:
            raise MomentsError("; ".join(report["failures"]))

        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path in library.rglob("*"):
                archive.write(path, path.relative_to(library))
        return packed.getvalue()


def finished(
    client: Client, games: Sequence[dict[str, Any]], settings: Settings
) -> Iterator[list[tuple[str, Future[bytes]]]]:
    """Yields the next game to wait for, with the finished ones that follow it.

    The order is that of `moments add`, because of two games with one name the first keeps it.
    """
    expected = version(settings.binary)
    jobs = (
        (game["rom"], client.submit(crawl, Job.read(game), settings, expected, pure=False))
        for game in games
    )
    running = deque(islice(jobs, settings.ahead))
    while running:
        batch = [running.popleft()]
        while running and running[0][1].done():
            batch.append(running.popleft())
        running.extend(islice(jobs, len(batch)))
        yield batch


class Watch:
    """Dask keeps a task waiting for ever when its workers have gone. This gives up."""

    def __init__(self, client: Client, worker_timeout: float) -> None:
        self._client = client
        self._worker_timeout = worker_timeout
        # A queue may take any time to start the first worker.
        self._last_seen: float | None = None

    def result(self, future: Future[bytes]) -> bytes:
        while not future.done():
            if cause := self._reason_to_give_up(future):
                future.cancel()
                raise MomentsError(cause)
            time.sleep(POLL_SECONDS)
        self._last_seen = time.monotonic()
        return future.result(timeout=FETCH_SECONDS)

    def _reason_to_give_up(self, future: Future[bytes]) -> str | None:
        starts = len(self._client.get_events(str(future.key)))
        if starts > MOST_STARTS:
            return f"{MOST_STARTS} workers ended before the game did; give them more time"
        now = time.monotonic()
        if self._client.nthreads() or (starts and self._last_seen is None):
            self._last_seen = now
        elif self._last_seen is not None and now - self._last_seen > self._worker_timeout:
            return f"no worker is left, and none came in {self._worker_timeout:g} s; run again"
        return None


def merge(batch: list[tuple[str, Future[bytes]]], watch: Watch, settings: Settings) -> list[str]:
    """Merges what the workers made, and gives the failures."""
    failures, libraries = [], []
    with TemporaryDirectory(prefix="moments-merge-") as folder:
        for number, (rom, future) in enumerate(batch):
            try:
                packed = watch.result(future)
            except (MomentsError, KilledWorker, OSError) as error:
                failures.append(f"{rom}: {error}")
                continue
            libraries.append(str(Path(folder, str(number))))
            zipfile.ZipFile(io.BytesIO(packed)).extractall(libraries[-1])
            print(f"Crawled {rom!r}", file=sys.stderr)
        if libraries:
            merged = run(settings.binary, "merge", f"--library={settings.library}", *libraries)
            failures += merged["failures"]
    return failures


def add(client: Client, paths: Sequence[str | Path], settings: Settings) -> dict[str, Any]:
    """Adds ROMs and folders as `moments add` does, and gives its JSON.

    Games that are done are skipped, so a run that was stopped can be repeated. If a worker fails
    at a game, the others are still merged, and the result lists the failures alone.
    """
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    arguments = [f"--library={settings.library}", *settings.add_options()]
    arguments += ["--", *map(str, paths)]
    plan = run(settings.binary, "add", "--dry-run", "--no-estimate", *arguments)
    games = [game for game in plan["games"] if not game["done"]]

    failures, watch = [], Watch(client, settings.worker_timeout)
    for batch in finished(client, games, settings):
        failures += merge(batch, watch, settings)
    if failures:
        return {"games": [], "failures": plan["failures"] + failures, "skipped": plan["skipped"]}
    # Nothing is left to crawl. This applies changed profiles, and reports on movies.
    return run(settings.binary, "add", *arguments)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("paths", nargs="+", metavar="ROM_OR_FOLDER")
    option("--scheduler", required=True, help="the Dask scheduler's address")
    option("--library", type=Path, help="the library's folder on this machine")
    option("--frames", type=int, help="the exploring budget for each game")
    option("--seed", type=int)
    option("--binary", help="the moments command on this machine")
    option("--worker-binary", help="the moments command on the workers")
    option("--worker-threads", type=int, help="threads for each game; 1 by default")
    option("--ahead", type=int, help="games sent out and not yet merged; 200 by default")
    option("--worker-timeout", type=float, help="seconds to wait after the last worker has gone")
    option("--ignore-movie-hash", action="store_true", help="as for moments add")
    given = {name: value for name, value in vars(parser.parse_args()).items() if value is not None}
    paths, scheduler = given.pop("paths"), given.pop("scheduler")
    settings = Settings(**given)
    if settings.ahead < 1:
        parser.error("--ahead must be at least 1")

    try:
        with Client(scheduler) as client:
            report = add(client, paths, settings)
    except (MomentsError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    print(json.dumps(report))
    if report["skipped"]:
        print(f"Files that were skipped: {len(report['skipped'])}; see the JSON", file=sys.stderr)
    for failure in report["failures"]:
        print(failure, file=sys.stderr)
    return 1 if report["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
