import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { serve } from "../../bin/server.js";
import { sample } from "../browser/support.js";

const file = sample("scev-index.dot");

/** Gives a way to ask a new server for a path, sent as it is written. */
async function start(t, options) {
  const { server } = await serve(options);
  t.after(() => server.close());
  async function ask(path, headers) {
    const [response] = await once(get({ host: "127.0.0.1", port: server.address().port, path, headers }), "response");
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  }
  return { server, ask };
}

test("the server listens on loopback only", async (t) => {
  const { server } = await start(t, { file });
  assert.equal(server.address().address, "127.0.0.1");
});

test("it serves the page and the file", async (t) => {
  const { ask } = await start(t, { file });
  assert.match(String((await ask("/?open=a.dot")).body), /<title>irscope/);
  assert.equal((await ask("/irscope_core_bg.wasm")).headers["content-type"], "application/wasm");
  assert.deepEqual((await ask("/dump")).body, readFileSync(file));
});

test("it serves nothing beside them", async (t) => {
  const { ask } = await start(t, { file });
  const ups = ["", "../", "%2e%2e/", "..%2f", "..%5c", "/../", "samples/../../", "dump/../../"];
  for (const path of [...ups.map((up) => `/${up}package.json`), "/dump/../tiles.print-all.log.gz", "/%", "/%00"]) {
    assert.equal((await ask(path)).status, 404, path);
  }
});

test("there is no dump unless one is given", async (t) => {
  const { ask } = await start(t, {});
  assert.equal((await ask("/dump")).status, 404);
});

test("another site cannot read the dump", async (t) => {
  const { ask } = await start(t, { file });
  assert.equal((await ask("/dump", { Host: "localhost.example" })).status, 403);
  const { headers } = await ask("/dump", { Origin: "https://site.example" });
  assert.equal(headers["access-control-allow-origin"], undefined);
  assert.equal(headers["cross-origin-resource-policy"], "same-origin");
});
