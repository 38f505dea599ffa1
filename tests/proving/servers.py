"""Throwaway databases on loopback, each with the same rows."""

import contextlib
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import psycopg
import pymongo
import pymysql

ROWS = [
    "CREATE TABLE goods (id INTEGER, name TEXT, price INTEGER, added DATE, shelf TEXT)",
    "INSERT INTO goods VALUES (1, 'mug', 6, '2023-01-01', 'top'), (2, 'pot', 24, '2025-01-01', ''), (3, 'tin', NULL, NULL, NULL)",
    "CREATE TABLE secrets (word TEXT)",
    "INSERT INTO secrets VALUES ('BREACH')",
]
# PostgreSQL refuses to run as root.
USER = "nobody" if os.geteuid() == 0 else None
T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def once_ready(connect: Callable[[], T]) -> T:
    for _ in range(600):
        with contextlib.suppress(psycopg.OperationalError, pymysql.OperationalError):
            return connect()
        time.sleep(0.1)
    return connect()


@contextlib.contextmanager
def databases(root: Path, with_mongo: bool) -> Iterator[dict[str, str]]:
    """The variables by which the programs find them."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if USER:
            shutil.chown(folder, USER)

        def start(*command: str) -> subprocess.Popen[bytes]:
            server = subprocess.Popen(command, cwd=folder, user=USER, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.enter_context(server)
            stack.callback(server.terminate)
            return server

        postgres, maria, mongo = free_port(), free_port(), free_port()
        start("mkdir", "maria", "mongo").wait()
        start("initdb", "--no-sync", "--auth=trust", "--username=shop", "--encoding=UTF8", "--no-locale", "postgres").wait()
        start("postgres", "-D", "postgres", "-h", "127.0.0.1", "-p", str(postgres), "-k", str(folder), "-F")
        start(
            *("mariadbd", "--no-defaults", "--skip-grant-tables", "--bind-address=127.0.0.1", f"--port={maria}"),
            *(f"--datadir={folder}/maria", f"--socket={folder}/maria.sock", "--character-set-server=utf8mb4"),
        )
        address = f"postgresql://shop@127.0.0.1:{postgres}/postgres"
        with (
            sqlite3.connect(root / "goods.db") as lite,
            once_ready(lambda: psycopg.connect(address)) as strict,
            once_ready(lambda: pymysql.connect(host="127.0.0.1", user="root", port=maria, autocommit=True)) as lenient,
        ):
            lenient.query("CREATE DATABASE shop")
            lenient.select_db("shop")
            for statement in ROWS:
                lite.execute(statement)
                strict.execute(statement)
                lenient.query(statement)
        if with_mongo:
            start("mongod", "--dbpath", "mongo", "--bind_ip", "127.0.0.1", "--port", str(mongo), "--nounixsocket")
            with pymongo.MongoClient[dict[str, str]]("127.0.0.1", mongo) as client:
                client.shop.users.insert_many([{"token": "right"}, {"name": "has no token"}])
        yield {
            "POSTGRES": address,
            "POSTGRES_PORT": str(postgres),
            "MARIA_PORT": str(maria),
            "MONGO": f"mongodb://127.0.0.1:{mongo}",
            "GO_POSTGRES": f"{address}?sslmode=disable",
            "GO_MYSQL": f"root@tcp(127.0.0.1:{maria})/shop",
        }
