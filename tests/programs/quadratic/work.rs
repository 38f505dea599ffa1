//! One function for each fix. ../performance.rs says how it is run.

use std::fmt::Debug;

unsafe extern "C" {
    /// Microseconds of processor time.
    safe fn clock() -> std::ffi::c_long;
}

pub struct Row {
    id: u64,
    position: u64,
}

pub fn set_beside(orders: &[Row], _: &[Row]) -> Vec<u64> {
    let mut kept: Vec<u64> = Vec::new();
    for order in orders {
        if !kept.contains(&order.id) {
            kept.push(order.id);
        }
    }
    kept
}

pub fn map_for_join(orders: &[Row], users: &[Row]) -> Vec<Option<u64>> {
    let mut found = Vec::new();
    for order in orders {
        let owner = users.iter().find(|user| user.id == order.id);
        found.push(owner.map(|it| it.position));
    }
    found
}

pub fn deque_take(orders: &[Row], _: &[Row]) -> Vec<u64> {
    let mut taken = Vec::new();
    let mut queue: Vec<u64> = orders.iter().map(|order| order.id).collect();
    while !queue.is_empty() {
        let id = queue.remove(0);
        taken.push(id);
        if id % 2 == 1 {
            queue.push(id + 1);
        }
    }
    taken
}

pub fn deque_insert(orders: &[Row], _: &[Row]) -> Vec<u64> {
    let mut result = Vec::new();
    for order in orders {
        result.insert(0, order.id);
    }
    result
}

pub fn string_push(orders: &[Row], _: &[Row]) -> String {
    let mut text = String::from("ids:");
    for order in orders {
        text = format!("{}{},", text, order.id);
    }
    text
}

fn rows(count: u64, step: u64) -> Vec<Row> {
    (0..count).map(|position| Row { id: position * step % count / 2, position }).collect()
}

fn run<T: Debug>(name: &str, work: fn(&[Row], &[Row]) -> T) {
    let size: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (orders, users) = (rows(size, 7), rows(size / 2, 3));
    match std::env::args().nth(2) {
        None => println!("{name} {:?}", work(&orders, &users)),
        Some(wanted) if wanted == name => {
            let start = clock();
            std::hint::black_box(work(&orders, &users));
            println!("{}", (clock() - start) as f64 / 1e6);
        }
        Some(_) => {}
    }
}

fn main() {
    run("set_beside", set_beside);
    run("map_for_join", map_for_join);
    run("deque_take", deque_take);
    run("deque_insert", deque_insert);
    run("string_push", string_push);
}
