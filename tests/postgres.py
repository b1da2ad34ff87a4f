"""A throwaway PostgreSQL, reached only through a socket in its own temporary folder.

with Cluster() as postgres:
    url = postgres.database()
"""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import psycopg

# The server refuses to run as root.
OWNER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
HASTY = "-c fsync=off -c synchronous_commit=off -c full_page_writes=off -c autovacuum=off"


def binaries():
    """Debian keeps them off the PATH."""
    newest = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3]), default=None)
    if not (initdb := shutil.which("initdb") or newest):
        raise FileNotFoundError("PostgreSQL's initdb was not found. On Debian: apt-get install postgresql")
    return Path(initdb).parent


class Cluster:
    def __init__(self, *, durable=False):
        self._options, self._names, self._bin = "" if durable else HASTY, count(1), binaries()
        self._dropping = ThreadPoolExecutor(1)

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="decided-postgres-"))
        if OWNER:
            shutil.chown(self.folder, "postgres")
        self._run("initdb", "--username=decided", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self._dropping.shutdown(cancel_futures=True)
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-k {self.folder} -c listen_addresses= {self._options}"
        self._run("pg_ctl", "start", "--log", self.folder / "log", "--options", options)

    def stop(self, mode="fast"):
        """An "immediate" stop is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--mode", mode)

    def database(self, template=None):
        """The URL of a new one: empty, or a copy of the one at that URL."""
        name = f"store{next(self._names)}"
        self._sql(f"CREATE DATABASE {name} TEMPLATE {_name(template) if template else 'template0'}")
        return self._url(name)

    def drop(self, url):
        """In the background, since it waits for a checkpoint. One that meets a restart is left for the end."""
        self._dropping.submit(self._sql, f"DROP DATABASE {_name(url)} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://decided@/{name}?host={self.folder}&port=5432"

    def _sql(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *words):
        command = [self._bin / program, "--pgdata", self.folder / "data", *words]
        subprocess.run(command, cwd=self.folder, env={}, stdout=subprocess.DEVNULL, check=True, **OWNER)


def all_rows(url):
    """Every row of every table, the indexes' included, as one text."""
    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        return "\n".join(row for (name,) in tables for (row,) in connection.execute(f'SELECT t::text FROM "{name}" t'))


def _name(url):
    return psycopg.conninfo.conninfo_to_dict(url)["dbname"]
