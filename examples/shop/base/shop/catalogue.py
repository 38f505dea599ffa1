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
