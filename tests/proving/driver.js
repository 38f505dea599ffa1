// Asks the handlers of Express, on loopback.
const express = require("express");
const fs = require("node:fs");
const path = require("node:path");

const programs = JSON.parse(fs.readFileSync(0, "utf8"));
const app = express();
for (const name of Object.keys(programs)) app.get(`/${name}`, require(path.resolve(name)));
app.use((_error, _request, response, _next) => response.sendStatus(500));

const server = app.listen(0, "127.0.0.1", async () => {
  const answers = {};
  for (const [name, inputs] of Object.entries(programs)) {
    answers[name] = [];
    for (const q of inputs) {
      const answer = await fetch(`http://127.0.0.1:${server.address().port}/${name}?${new URLSearchParams({ q })}`);
      answers[name].push(`${answer.status} ${await answer.text()}`);
    }
  }
  console.log(JSON.stringify(answers));
  server.close();
});
