"""One function for each fix. ../performance.rs says how it is run."""

import sys
import time
from collections import namedtuple

Row = namedtuple("Row", "id position")


def set_in_place(orders, users):
    ids = [user.id for user in users]
    return [order for order in orders if order.id not in ids]


def set_beside(orders, users):
    kept = []
    for order in orders:
        if order.id not in kept:
            kept.append(order.id)
    return kept


def set_hoisted(orders, users):
    return [order for order in orders if order.id in [user.id for user in users]]


def map_for_join(orders, users):
    pairs = []
    for order in orders:
        for user in users:
            if user.id == order.id:
                pairs.append((order.position, user.position))
                if user.position % 2:
                    break
    return pairs


def deque_take(orders, users):
    taken = []
    queue = list(orders)
    while queue:
        order = queue.pop(0)
        taken.append(order)
        if order.position % 2:
            queue.append(Row(order.id, 0))
    return taken


def deque_insert(orders, users):
    result = []
    for order in orders:
        result.insert(0, order)
    return result


def tuple_builder(orders, users):
    result = (-1,)
    for order in orders:
        if order.id % 5 == 4:
            continue
        result += (order.id, order.position)
    return result


def list_builder(orders, users: list):
    result = users
    for order in orders:
        result = result + [order]
    return result, len(users)


def bytes_builder(orders, users):
    data = b"ids:"
    for order in orders:
        data += b"%8d," % order.id
    return data


def rows(count, step):
    return [Row(position * step % count // 2, position) for position in range(count)]


WORK = [
    set_in_place,
    set_beside,
    set_hoisted,
    map_for_join,
    deque_take,
    deque_insert,
    tuple_builder,
    list_builder,
    bytes_builder,
]

size = int(sys.argv[1])
for work in WORK:
    if len(sys.argv) == 2:
        print(work.__name__, work(rows(size, 7), rows(size // 2, 3)))
    elif sys.argv[2] == work.__name__:
        inputs = rows(size, 7), rows(size // 2, 3)
        start = time.process_time()
        work(*inputs)
        print(time.process_time() - start)
