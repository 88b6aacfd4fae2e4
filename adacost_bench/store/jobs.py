"""A job's two files: its results as JSON, and its answers for each row in a zip archive."""

import logging
import shutil
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import atomic, checksum
from adacost_bench.store import records
from adacost_bench.store.answers import Answers, from_bytes, to_bytes
from adacost_bench.store.results import Result

logger = logging.getLogger(__name__)

PATTERNS = tuple("[0-9a-f]" * 32 + suffix for suffix in (".json", ".zip"))


@dataclass(frozen=True)
class JobFiles:
    folder: Path
    key: str

    @property
    def _results(self) -> Path:
        return self.folder / f"{self.key}.json"

    @property
    def _answers(self) -> Path:
        return self.folder / f"{self.key}.zip"

    def save(self, results: list[Result]) -> None:
        """The results go last, since it is they that say that the job is done."""
        with atomic(self._answers) as partial, ZipFile(partial, "w") as archive:
            for result in results:
                if result.answers is not None:
                    member = ZipInfo(_member_name(result.setting))  # With a fixed date.
                    archive.writestr(member, to_bytes(result.answers), ZIP_DEFLATED)
        figures = [
            {name: value for name, value in vars(result).items() if name != "answers"}
            for result in results
        ]
        content = {"key": self.key, "results": figures, "answers_sha256": checksum(self._answers)}
        records.write(self._results, content)

    def copy_from(self, other: "JobFiles") -> None:
        for theirs, ours in (other._answers, self._answers), (other._results, self._results):
            with atomic(ours) as partial:
                shutil.copyfile(theirs, partial)

    def results(self) -> list[Result] | None:
        """Without their answers. None for a job that has not finished, or is damaged."""
        damaged = self._results
        try:
            content = records.read(self._results)
            if content["key"] == self.key:
                damaged = self._answers
                if self._answers_are_whole(content):
                    return [Result(**result) for result in content["results"]]
        except FileNotFoundError:
            return None
        # The manifest vouches for the folder's format, so another one here is damage too.
        except (OSError, records.Damaged, records.NewerFormat):
            pass
        logger.warning("%s is damaged, so its job counts as not done.", damaged)
        return None

    def _answers_are_whole(self, content: dict[str, Any]) -> bool:
        """Format 2 recorded only their size, and format 1 has none."""
        if "answer_bytes" in content:
            return bool(content["answer_bytes"] == self._answers.stat().st_size)
        return content.get("answers_sha256") in (None, checksum(self._answers))

    def answers(self, setting: float | None) -> Answers:
        try:
            with ZipFile(self._answers) as archive:
                return from_bytes(archive.read(_member_name(setting)))
        except (OSError, BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
            raise InputError(
                "It is damaged or cannot be read.",
                "Delete it and run the config again, which repeats only that job.",
                str(self._answers),
            ) from error


def _member_name(setting: float | None) -> str:
    return "answers" if setting is None else repr(float(setting))
