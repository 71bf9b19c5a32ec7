"""What the fleet's tests share. Workers import the functions that stand in for `run_task`."""

import contextlib
import os
import signal
import subprocess
import sys
from concurrent.futures import Future

import duckdb

from mavloom.fleet import Store
from mavloom.fleet.tables import SCHEMAS
from mavloom.fleet.task import run_task


class InlineWorkers:
    """Runs tasks in the test's own process, which saves starting another."""

    def __init__(self, jobs):
        pass

    def capacity(self):
        return 1

    def submit(self, work, task):
        future = Future()
        future.set_result(work(task))
        return future

    def close(self):
        pass


def query(store, sql):
    with Store(store).connect() as connection:
        return connection.sql(sql).fetchall()


def tables_of(store):
    """Every row of every view, in a fixed order."""
    with Store(store).connect() as connection:
        return {
            table: sorted(map(repr, connection.sql(f"FROM {table}").fetchall()))
            for table in SCHEMAS
        }


def counts_in_views(store):
    counts = ", ".join(f"(SELECT count(*) FROM {table})" for table in SCHEMAS if table != "files")
    return query(store, f"SELECT {counts}")


def counts_in_files(store):
    """What someone sees who points DuckDB straight at the Parquet files."""
    counts = ", ".join(
        f"(SELECT count(*) FROM '{store}/{table}/*/*.parquet')"
        for table in SCHEMAS
        if table != "files"
    )
    return duckdb.sql(f"SELECT {counts}").fetchall()


def files_of(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


def start_program(*arguments, before="", **options):
    """Starts `mavloom-fleet` in a process of its own, after the statements `before`."""
    code = f"import sys\nsys.path[:] = {sys.path!r}\n{before}\n"
    code += "from mavloom.fleet.cli import main\nsys.exit(main())"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], **options)


def crash_on_poison(task):
    if any("poison" in item.file.path and not item.crash for item in task.items):
        os.kill(os.getpid(), signal.SIGKILL)
    return run_task(task)


def hold_at_gate(task):
    """At a file named so, tells the test its process through the pipe `gate`, and stays there."""
    for item in task.items:
        gate = os.path.join(os.path.dirname(task.logs.path), "gate")
        if "held" in item.file.path and os.path.exists(gate):
            with open(gate, "w") as pipe:
                os.remove(gate)
                print(os.getpid(), file=pipe)
            os.read(os.pipe()[0], 1)
    return run_task(task)


@contextlib.contextmanager
def dask_cluster(folder):
    """A scheduler and two worker processes on loopback. Nothing restarts a worker that dies."""
    import distributed

    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(
            distributed.LocalCluster(
                n_workers=0,
                host="127.0.0.1",
                scheduler_port=0,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                local_directory=str(folder),
            )
        )
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={folder}"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        workers = set()
        for _ in range(2):
            worker = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(worker.kill)
            workers.add(worker.pid)
        with distributed.Client(cluster, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield cluster.scheduler_address, workers
