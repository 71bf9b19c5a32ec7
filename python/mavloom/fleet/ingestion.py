"""Brings a store up to date with a folder of logs."""

import contextlib
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from pathlib import PurePath

from mavloom.dialect import PathLike
from mavloom.errors import InvalidArgumentError
from mavloom.fleet.catalog import Catalog, FileRow
from mavloom.fleet.compaction import compact
from mavloom.fleet.layout import Layout
from mavloom.fleet.listing import File, Listing, list_files
from mavloom.fleet.location import Location, text_of_path
from mavloom.fleet.recorder import Recorder
from mavloom.fleet.rows import Row
from mavloom.fleet.settings import Settings
from mavloom.fleet.snapshot import Snapshot
from mavloom.fleet.task import Item, Result, Task, failure, name_of, run_task
from mavloom.fleet.workers import LocalWorkers, WorkerDiedError, Workers, count_cores

MAX_JOBS = 1024

# A task is long enough to be worth its messages, and its rows are small enough to wait in memory.
_MAX_TASK_ITEMS = 16
_MAX_TASK_BYTES = 32 << 20
_MAX_TASK_BYTES_WITH_SIGNALS = 4 << 20
_WAKE_AFTER_S = 1.0


@dataclass
class IngestSummary:
    """What a run has done. Each file, or log in an archive, is counted once."""

    analyzed: int = 0
    known: int = 0
    """Logs that the store had already, under this name or another."""
    unreadable: int = 0
    """Logs that were newly recorded with the reason why they cannot be analysed."""
    failed: int = 0
    """Logs and folders that could not be read now. The next run tries them again."""
    passed_over: int = 0
    """Files that are no logs."""


class IngestObserver:
    """Is told how a run goes. Override what you need."""

    def progress(self, done: int, total: int) -> None:
        """So many of the files that must be read are done. Archives add to the total."""

    def problem(self, path: str, reason: str) -> None:
        """A log or a folder could not be read."""

    def notice(self, text: str) -> None:
        """The run waits for something that the user may have to provide."""


def ingest(
    logs: PathLike,
    store: PathLike,
    *,
    aircraft: str | None = None,
    aircraft_folder: int | None = None,
    signals: bool = False,
    thresholds: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    observer: IngestObserver | None = None,
) -> IngestSummary:
    """Analyses the logs in and below a folder that the store lacks, and adds their rows.

    `logs` and `store` are local paths, or URIs such as `s3://bucket/folder`. It is safe to stop at
    any moment, and to run several at once.

    Args:
        aircraft: The aircraft of all these logs. Empty text goes back to what the logs say.
        aircraft_folder: Names each log's aircraft by the folder at this depth below `logs`, from 1.
        signals: Also stores every point of every signal.
        thresholds: A file that overrides the rules' thresholds.
        jobs: The number of processes; by default, one a core.
        scheduler: The address of a Dask scheduler, whose workers must be able to read `logs`.
    """
    if aircraft is not None and aircraft_folder is not None:
        raise InvalidArgumentError("name the aircraft either directly or by folder, not both")
    if aircraft_folder is not None and aircraft_folder < 1:
        raise InvalidArgumentError("the depth of the aircraft's folder counts from 1")
    if jobs is not None and scheduler is not None:
        raise InvalidArgumentError("a cluster has its own workers: give jobs or a scheduler")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InvalidArgumentError(f"the number of jobs must be from 1 to {MAX_JOBS}")
    settings = Settings.load(thresholds, signals=signals)
    source, target = Location.parse(logs), Location.parse(store)
    if str(source) == str(target):
        raise InvalidArgumentError("the store needs a folder of its own, apart from the logs")
    listing = list_files(source)

    def label_of(file: File) -> str | None:
        if aircraft_folder is None:
            return None if aircraft is None else text_of_path(aircraft)
        folders = PurePath(file.path).relative_to(listing.folder).parts[:-1]
        is_deep_enough = aircraft_folder <= len(folders)
        return text_of_path(folders[aircraft_folder - 1]) if is_deep_enough else None

    observer = observer or IngestObserver()
    layout = Layout(target)
    with contextlib.closing(_open_workers(jobs, scheduler, observer)) as workers:
        layout.open(create=True)
        layout.finish_pending()
        run = _Run(source, layout, settings, observer)
        run.plan(listing, label_of)
        run.execute(workers)
    compact(layout)
    return run.summary


def _open_workers(jobs: int | None, scheduler: str | None, observer: IngestObserver) -> Workers:
    if scheduler is None:
        return LocalWorkers(jobs or count_cores())
    # Dask takes long to import.
    from mavloom.fleet.cluster import DaskWorkers

    return DaskWorkers(scheduler, observer.notice)


class _Run:
    def __init__(
        self, logs: Location, layout: Layout, settings: Settings, observer: IngestObserver
    ) -> None:
        self.summary = IngestSummary()
        self._logs = logs
        self._settings = settings
        self._observer = observer
        with Snapshot(layout) as snapshot:
            self._catalog = Catalog(snapshot.database, settings)
        self._recorder = Recorder(layout, self._catalog)
        self._waiting: deque[Item] = deque()
        # These were in a task whose worker died. Each runs by itself, to find the one at fault.
        self._suspects: deque[Item] = deque()
        self._running: dict[Future[list[Result]], tuple[Task, bool]] = {}
        # The rows of files outside this run's folder, by their logs.
        self._elsewhere: dict[str | None, list[FileRow]] = {}
        self._done = 0
        self._total = 0

    def plan(self, listing: Listing, label_of: Callable[[File], str | None]) -> None:
        """Finds the files that must be read, and notes those that are gone or named anew."""
        for row in self._catalog.outdated:
            self._recorder.remove_row(row)
        for folder, reason in listing.unlisted.items():
            self.summary.failed += 1
            self._observer.problem(self._logs.name_of(folder), reason)
        unlisted = [self._logs.name_of(folder) for folder in listing.unlisted]
        unseen = set(self._catalog.files)
        unseen.difference_update(self._logs.name_of(file.path) for file in listing.files)
        for name in sorted(unseen):
            if not _lies_in(name, str(self._logs)):
                for row in self._catalog.rows_of(name).values():
                    self._elsewhere.setdefault(row.log_id, []).append(row)
            elif not any(_lies_in(name, folder) for folder in unlisted):
                self._recorder.remove_file(name)

        for file in listing.files:
            self._plan_file(file, label_of(file))
            self._recorder.commit_if_due()
        self._total = len(self._waiting)

    def execute(self, workers: Workers) -> None:
        """Reads the files, and commits their rows."""
        while self._waiting or self._suspects or self._running:
            try:
                self._observer.progress(self._done, self._total)
                self._submit(workers)
                finished, _ = wait(self._running, _WAKE_AFTER_S, FIRST_COMPLETED)
                results = [result for future in finished for result in self._results_of(future)]
            except BaseException:
                # Here the batch is between two logs, so the work that is done can be kept.
                self._recorder.commit()
                raise
            for result in results:
                self._record(result)
                self._recorder.commit_if_due()
            self._recorder.commit_if_due()
        self._observer.progress(self._done, self._total)
        self._recorder.commit()

    def _plan_file(self, file: File, label: str | None) -> None:
        name = self._logs.name_of(file.path)
        if not self._catalog.is_done(name, file):
            self._waiting.append(Item(file, label, self._settings))
            return
        for row in list(self._catalog.rows_of(name).values()):
            self._note_file(row._replace(aircraft=label))
            self.summary.known += row.log_id is not None
            self.summary.passed_over += row.log_id is None

    def _note_file(self, row: FileRow) -> None:
        """Records a path that this run has seen, with the aircraft that this run has named."""
        for copy in self._elsewhere.pop(row.log_id, []) if row.log_id else []:
            # A log whose whole folder was moved must no longer lead to the old one.
            if os.path.isabs(copy.file) and not os.path.exists(copy.file):
                self._recorder.remove_row(copy)
            elif row.aircraft is not None:
                self._recorder.add_file(copy._replace(aircraft=row.aircraft))
        # A name stays with its log, but does not pass to another that comes to have its path.
        held = self._catalog.rows_of(row.file).get(row.path)
        if row.aircraft is None and held and held.log_id == row.log_id:
            row = row._replace(aircraft=held.aircraft)
        self._recorder.add_file(row)

    def _submit(self, workers: Workers) -> None:
        capacity = workers.capacity()
        while (self._suspects or self._waiting) and len(self._running) < capacity:
            is_suspect = bool(self._suspects)
            items = [self._suspects.popleft()] if is_suspect else self._next_items(capacity)
            files = {item.file.size: item.file for item in items}.values()
            known = frozenset[str]().union(*map(self._catalog.possible_copies, files))
            task = Task(self._logs, tuple(items), known)
            self._running[workers.submit(run_task, task)] = (task, is_suspect)

    def _next_items(self, capacity: int) -> list[Item]:
        # Tasks shrink towards the end, so that all workers finish together.
        count = min(_MAX_TASK_ITEMS, len(self._waiting) // capacity)
        items = [self._waiting.popleft()]
        room = _MAX_TASK_BYTES_WITH_SIGNALS if items[0].settings.signals else _MAX_TASK_BYTES
        while len(items) < count:
            if sum(x.file.size // x.logs_in_file for x in [*items, self._waiting[0]]) > room:
                break
            items.append(self._waiting.popleft())
        return items

    def _results_of(self, future: Future[list[Result]]) -> list[Result]:
        task, is_suspect = self._running.pop(future)
        try:
            return future.result()
        except WorkerDiedError as error:
            item = task.items[0]
            if not is_suspect:
                self._suspects.extend(task.items)
            elif item.crash is None:
                self._suspects.append(replace(item, crash=str(error)))
            else:
                return [failure(self._logs, item, "failed", item.crash)]
            return []

    def _record(self, result: Result) -> None:
        if result.members:
            self._waiting.extendleft(reversed(result.members))
            self._total += len(result.members) - 1
            return
        item, log = result.item, result.log
        if log and self._would_lose_signals(log):
            self._waiting.append(replace(item, settings=replace(item.settings, signals=True)))
            return
        self._done += 1
        path, file = name_of(self._logs, item), self._logs.name_of(item.file.path)
        if log and log["status"] == "failed":
            self.summary.failed += 1
            self._observer.problem(path, log["reason"])
            # A file that is out of reach for now still holds the log that it held.
            held = self._catalog.rows_of(file).values()
            if any(self._was_read(row, item, path) for row in held):
                return
            self._recorder.add_log(log, {})
        elif not (log and self._recorder.add_log(log, result.details)):
            self.summary.known += result.log_id is not None
            self.summary.passed_over += result.log_id is None
        elif log["status"] == "ok":
            self.summary.analyzed += 1
        else:
            self.summary.unreadable += 1
            self._observer.problem(path, log["reason"])
        self._note_file(
            FileRow(
                path=path,
                log_id=result.log_id,
                present=True,
                aircraft=item.label,
                file=file,
                file_size=item.file.size,
                file_stamp=item.file.stamp,
                logs_in_file=item.logs_in_file,
                analyzer=self._settings.analyzer,
            )
        )

    def _would_lose_signals(self, log: Row) -> bool:
        held = self._catalog.logs.get(log["log_id"])
        if held is None or self._catalog.is_current(log["log_id"]):
            return False
        return held.status == log["status"] == "ok" and held.has_signals and not log["has_signals"]

    def _was_read(self, row: FileRow, item: Item, path: str) -> bool:
        state = self._catalog.logs.get(row.log_id or "")
        is_same = row.file_size == item.file.size and (row.path == path or not item.member)
        return is_same and state is not None and state.status != "failed"


def _lies_in(path: str, folder: str) -> bool:
    folder = folder.rstrip("/" + os.sep)
    return path == folder or path.startswith((folder + "/", folder + os.sep))
