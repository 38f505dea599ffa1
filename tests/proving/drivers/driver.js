// Asks the handlers of Express, on loopback.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { text } = require("node:stream/consumers");
const { PrismaPg } = require("@prisma/adapter-pg");
const { PrismaClient } = require("@prisma/client");
const { drizzle } = require("drizzle-orm/node-postgres");
const express = require("express");

const { POSTGRES, MARIA_PORT } = process.env;
const app = express();
const pool = new (require("pg").Pool)({ connectionString: POSTGRES });
Object.assign(app.locals, {
  pool,
  connection: require("mysql2/promise").createPool(`mysql://root@127.0.0.1:${MARIA_PORT}/shop`),
  knex: require("knex")({ client: "pg", connection: POSTGRES }),
  drizzle: drizzle(pool),
  prisma: new PrismaClient({ adapter: new PrismaPg({ connectionString: POSTGRES }), log: [] }),
});
app.get("/:name", (request, response) => {
  // As if the same text had been posted as JSON.
  Object.defineProperty(request, "body", { get: () => ({ q: JSON.parse(request.query.q) }) });
  const { random } = Math;
  // As an attacker who has worked out the generator's state sees it.
  if (request.query.q === "guess") Math.random = () => 0.5;
  return require(path.resolve(`${request.params.name}.js`))
    .view(request, response)
    .finally(() => (Math.random = random));
});
app.use((_error, _request, response, _next) => response.sendStatus(500));

const server = app.listen(0, "127.0.0.1", async () => {
  const answers = [];
  for (const line of fs.readFileSync(0, "utf8").trim().split("\n")) {
    const target = { host: "127.0.0.1", port: server.address().port, headers: { host: "testserver" } };
    const answer = await new Promise((done) => http.get({ ...target, path: `/${line.replace(" ", "?")}` }, done));
    const body = await text(answer);
    answers.push(Buffer.from(`${answer.statusCode} ${answer.headers.location ?? body}`).toString("hex"));
  }
  process.stdout.write(answers.join("\n"), () => process.exit());
});
