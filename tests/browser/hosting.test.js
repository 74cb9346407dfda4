// The workbench behind a TLS proxy, after its session has ended, and with large text.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { BINARY, withWorkbench } from "./support.js";

test("the pages and the remote prompt work through a TLS proxy", async () => {
  let target;
  const proxy = https.createServer((request, response) => {
    const options = { method: request.method, path: request.url, headers: request.headers };
    const forwarded = http.request(target, options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(forwarded.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `https://localhost:${proxy.address().port}`;
  const story = async (bench) => {
    // As the manual makes it.
    const [key, cert] = ["key", "pem"].map((extension) => path.join(bench.site.folder, `localhost.${extension}`));
    const naming = [
      "-subj",
      "/CN=localhost",
      "-addext",
      "subjectAltName=DNS:localhost",
      "-addext",
      "basicConstraints=CA:FALSE",
    ];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...naming],
      { stdio: "pipe" },
    );
    proxy.setSecureContext({ key: readFileSync(key), cert: readFileSync(cert) });
    target = `http://127.0.0.1:${bench.link.port}`;

    const outside = await bench.elsewhere(new URL(bench.link.hash, url), { ignoreHTTPSErrors: true });
    await outside.press("Load the example");
    await outside.sees("Which is a member of OECS Coalition?");
    const prompt = (trusted) =>
      promisify(execFile)(BINARY, ["--connect", url, "run", "-e", "scenarios"], {
        env: { PRENTICE_TOKEN: bench.token, ...trusted },
      });
    assert.match((await prompt({ SSL_CERT_FILE: cert })).stdout, /grenada_1983/);
    await assert.rejects(prompt({}), /certificate/i);
  };
  await withWorkbench(story).finally(() => proxy.close().closeAllConnections());
});

test("a page goes on in its scenario after its session has ended", () =>
  withWorkbench(
    async (bench) => {
      await bench.press("Load the example");
      await bench.page.waitForTimeout(1500);
      await bench.press("Accept", bench.page.getByRole("group", { name: /^Step to: Examine.*Caribbean/ }));
      assert.deepEqual((await bench.run("history effects top 1."))[0].scenarios, ["grenada_1983"]);
      await bench.page.waitForTimeout(1500);
      await bench.undo();
      await bench.sees("Undid change 2", bench.notice);
    },
    { serving: ["--session-limit", "1"] },
  ));

test("large text cuts off no button of the sidebar", () =>
  withWorkbench(async (bench) => {
    await bench.sees("Welcome");
    await bench.page.evaluate(() => (document.documentElement.style.fontSize = "200%"));
    await bench.photograph("large-text");
    for (const button of await bench.page.locator("aside").getByRole("button").all()) {
      const fits = (one) =>
        one.scrollWidth <= one.clientWidth && one.getBoundingClientRect().right <= one.closest("aside").clientWidth;
      assert.ok(await button.evaluate(fits), await button.innerText());
    }
  }));
