"""What lies where in a result folder, and who may write to it."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock, Timeout

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import PARTIAL_SUFFIX, checksum, write_text
from adacost_bench.store import records
from adacost_bench.store.jobs import PATTERNS, JobFiles
from adacost_bench.store.manifest import Manifest
from adacost_bench.store.results import Result

logger = logging.getLogger(__name__)

STORE = "adacost-store"


@dataclass(frozen=True)
class Folder:
    """Anyone may read. Whoever writes does so inside `writing`."""

    path: Path

    @property
    def _store(self) -> Path:
        return self.path / STORE

    @property
    def _manifest(self) -> Path:
        return self._store / "manifest.json"

    @property
    def _ledger(self) -> Path:
        return self._store / "published.json"

    @property
    def _stamp(self) -> Path:
        return self._store / "published.stamp"

    @property
    def failure_log(self) -> Path:
        return self._store / "failures.txt"

    def job(self, key: str) -> JobFiles:
        return JobFiles(self._store / "jobs", key)

    def check_writable(self) -> None:
        """Refuse a folder that a run could not use, without touching it."""
        nearest = next(filter(os.path.exists, (self._store, *self._store.absolute().parents)))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            fault = "cannot be written to" if nearest.is_dir() else "is not a folder"
            raise InputError(f"{nearest} {fault}.", "Choose another result folder with --out.")
        with suppress(OSError, records.Damaged):
            records.read(self._manifest)  # Refuses a later version's folder.

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder's lock, which the system frees however this process ends."""
        self.check_writable()
        try:
            (self._store / "jobs").mkdir(parents=True, exist_ok=True)
            with FileLock(self._store / "lock", blocking=False):
                self._sweep()
                write_text(self._store / ".gitignore", "*\n")
                try:
                    yield
                finally:
                    self._sweep()
        except Timeout as error:
            raise InputError(
                "Another run is using this folder.",
                "Wait for it to end, or choose another folder with --out.",
                str(self.path),
            ) from error
        except OSError as error:
            raise InputError(
                f"Writing failed: {error.strerror or error}.",
                "Finished jobs are kept. Make room or allow writing, and give the same command.",
                str(self.path),
            ) from error

    def scratch(self) -> Path:
        """A new, empty folder that lasts until `writing` ends."""
        (self._store / "scratch").mkdir(exist_ok=True)
        return Path(mkdtemp(dir=self._store / "scratch")).absolute()

    def rows(self, dataset: str) -> Path:
        """For the features of a large log. They outlast a run that is killed, which resumes."""
        return (self._store / "rows" / hashlib.sha256(dataset.encode()).hexdigest()[:16]).absolute()

    def drop_rows(self) -> None:
        shutil.rmtree(self._store / "rows", ignore_errors=True)

    def _sweep(self) -> None:
        """Remove scratch files, those of a run that was killed too."""
        shutil.rmtree(self._store / "scratch", ignore_errors=True)
        for partial in self._store.rglob(f".*{PARTIAL_SUFFIX}"):
            partial.unlink()

    def save_results(self, key: str, results: list[Result]) -> None:
        self.job(key).save(results)

    def results(self, key: str) -> list[Result] | None:
        """None for a job that has not finished, or whose files are damaged."""
        return self.job(key).results()

    def copy_job(self, key: str, other: "Folder") -> bool:
        """Take a job from the other folder, if it has finished there."""
        if other.results(key) is None:
            return False
        self.job(key).copy_from(other.job(key))
        return True

    def save_manifest(self, manifest: Manifest) -> None:
        records.write(self._manifest, manifest.to_record())

    def manifest(self) -> Manifest:
        try:
            content = records.read(self._manifest)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(
                f"No run is stored here: there is no {STORE}/{self._manifest.name}.",
                "Name a folder that `adacost-bench run` wrote, or run its config into this one.",
                str(self.path),
            ) from error
        except (OSError, records.Damaged) as error:
            raise InputError(
                "It is damaged or cannot be read.",
                "Run the config into this folder again. Finished jobs are kept.",
                str(self._manifest),
            ) from error
        return Manifest.from_record(content)

    def publish(self, staging: Path, files: Iterable[Path], edition: str) -> None:
        """Move files from a scratch folder into this one, in place of those published before.

        `edition` stands for all that the files depend on besides the manifest.
        """
        new = {file.relative_to(staging).as_posix(): checksum(file) for file in files}
        ours = self._published()
        in_the_way = [name for name in new if name not in ours and self._differs(name, new[name])]
        self._set_aside(in_the_way)
        # Both versions are ours for as long as an interruption could leave either.
        records.write(self._ledger, [*ours.items(), *new.items()])
        for name in new:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(self.path / name)
        self._remove(ours.keys() - new.keys())
        records.write(self._ledger, list(new.items()))
        write_text(self._stamp, self._state(edition))

    def is_current(self, edition: str) -> bool:
        """Whether this edition was published from this manifest, and is untouched since."""
        return self._stamp.is_file() and self._stamp.read_bytes() == self._state(edition).encode()

    def _state(self, edition: str) -> str:
        state = [edition, checksum(self._manifest), sorted(self._published().items())]
        return hashlib.sha256(repr(state).encode()).hexdigest()

    def clear(self) -> None:
        """Remove every job and published file, and nothing that anyone else wrote or edited."""
        self._remove(self._published())
        self.drop_rows()
        jobs = [path for pattern in PATTERNS for path in (self._store / "jobs").glob(pattern)]
        for path in (self._ledger, self._manifest, *jobs):
            path.unlink(missing_ok=True)

    def _published(self) -> dict[str, str]:
        """The checksum of each file that was published here, and is still as it was."""
        try:
            listed = records.read(self._ledger)
        except (OSError, records.Damaged, records.NewerFormat):
            return {}
        return {
            name: recorded
            for name, recorded in listed
            if _is_inside(name) and checksum(self.path / name) == recorded
        }

    def _differs(self, name: str, expected: str | None) -> bool:
        return os.path.lexists(self.path / name) and checksum(self.path / name) != expected

    def _set_aside(self, names: list[str]) -> None:
        if not names:
            return
        folders = (self.path / f"replaced-{number}" for number in count(1))
        aside = next(folder for folder in folders if not os.path.lexists(folder))
        for name in names:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).rename(aside / name)
        logger.warning(
            "Moved to %s, since they were edited or come from elsewhere: %s.",
            aside,
            ", ".join(names),
        )

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink()
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):  # It is not empty.
                    (self.path / parent).rmdir()


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts
