// One function for each fix. ../performance.rs says how it is run.

function setInPlace(orders, users) {
  const ids = users.map((user) => user.id);
  return orders.filter((order) => !ids.includes(order.id));
}

function setBeside(orders, users) {
  const kept = [];
  for (const order of orders) {
    if (kept.indexOf(order.id) === -1) {
      kept.push(order.id);
    }
  }
  return kept;
}

function setHoisted(orders, users) {
  return orders.filter((order) => users.map((user) => user.id).includes(order.id));
}

function mapForJoin(orders, users) {
  return orders.map((order) => users.find((user) => user.id === order.id));
}

function pushInLoop(orders, users) {
  let result = [-1];
  for (const order of orders) {
    result = [...result, order.id, order.position];
  }
  return result;
}

function pushInFold(orders, users) {
  return orders.reduce((all, order) => [...all, order.id], []);
}

function rows(count, step) {
  return Array.from({ length: count }, (_, position) => ({
    id: ((position * step) % count) >> 1,
    position,
  }));
}

const [size, name] = [Number(process.argv[2]), process.argv[3]];
for (const work of [setInPlace, setBeside, setHoisted, mapForJoin, pushInLoop, pushInFold]) {
  if (name === undefined) {
    console.log(work.name, JSON.stringify(work(rows(size, 7), rows(size >> 1, 3))));
  } else if (name === work.name) {
    const inputs = [rows(size, 7), rows(size >> 1, 3)];
    const start = process.cpuUsage();
    work(...inputs);
    const { user, system } = process.cpuUsage(start);
    console.log((user + system) / 1e6);
  }
}
