"""The products, in SQLite."""

import sqlite3

PRODUCTS = [("kettle", 30), ("teapot", 24), ("mug", 6)]


def connect() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE products (name TEXT, price INTEGER)")
    db.executemany("INSERT INTO products VALUES (?, ?)", PRODUCTS)
    return db


def names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM products")]


def count_matches(db: sqlite3.Connection, term: str) -> int:
    rows = db.execute(f"SELECT count(*) FROM products WHERE name LIKE '%{term}%'")
    return int(rows.fetchone()[0])


def unavailable(wanted: list[str], stocked: list[str]) -> list[str]:
    return [name for name in wanted if name not in stocked]
