"""Throw-away PostgreSQL and Spark, which listen on loopback only and leave nothing behind."""

import csv
import io
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"


class QueryError(Exception):
    """PostgreSQL refused a statement."""


@dataclass
class Postgres:
    programs: Path
    port: int
    password: str

    def run(self, script: str) -> list[list[str]]:
        """The rows that the script's queries give."""
        address = ["--host", LOOPBACK, "--port", str(self.port), "--username", "prentice", "--dbname", "postgres"]
        options = ["--no-psqlrc", "--quiet", "--csv", "--tuples-only", "--set", "ON_ERROR_STOP=1"]
        done = subprocess.run(
            [self.programs / "psql", *address, *options],
            input=script,
            env={"PGPASSWORD": self.password, "PGCLIENTENCODING": "UTF8"},
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise QueryError(done.stderr)
        return list(csv.reader(io.StringIO(done.stdout)))


@contextmanager
def postgres() -> Iterator[Postgres]:
    """A new cluster from Debian's package. It sorts text as English does, unlike Prentice."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    if not versions:
        sys.exit("PostgreSQL is not installed; tests/warehouses/run installs it")
    programs, password = versions[-1].parent, secrets.token_hex()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program: str, *arguments: str) -> None:
            command = [str(programs / program), "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, env={}, stdout=subprocess.DEVNULL, check=True)

        Path(folder, "password").write_text(password)
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        run("initdb", "--username=prentice", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", *locale)
        with socket.create_server((LOOPBACK, 0)) as free:
            port = free.getsockname()[1]
        settings = f"-c listen_addresses={LOOPBACK} -c port={port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={settings}")
        try:
            yield Postgres(programs, port, password)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def spark() -> Iterator[SparkSession]:
    """Local mode on all cores, with Spark's own defaults for SQL."""
    os.environ.update(SPARK_LOCAL_IP=LOOPBACK, PYSPARK_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory() as folder:
        session = (
            SparkSession.Builder()
            .master("local[*]")
            .config("spark.driver.bindAddress", LOOPBACK)
            .config("spark.driver.host", LOOPBACK)
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.local.dir", folder)
            .config("spark.sql.warehouse.dir", folder)
            .getOrCreate()
        )
        session.sparkContext.setLogLevel("OFF")
        try:
            yield session
        finally:
            session.stop()
