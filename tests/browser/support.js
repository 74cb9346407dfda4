// Starts a server with an empty store, and opens the link that it prints in Chromium.
//
// PRENTICE_BIN and CHROMIUM name other programs than the usual ones. SCREENSHOTS names a folder for pictures.
// PATIENCE is how many seconds to wait for a page. With UNBUILT, the pages come from the source and not the program.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const SOURCE = path.join(import.meta.dirname, "../../src/workbench");
export const BINARY = process.env.PRENTICE_BIN ?? path.join(import.meta.dirname, "../../target/debug/prentice");
const DESK = { width: 1280, height: 860 };
const PHONE = { width: 390, height: 800 };
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

/**
 * Runs `story` on a fresh workbench. It fails if a page throws, breaks the content policy or asks another host.
 * `serving` has further options for the server.
 */
export async function withWorkbench(story, { serving = [], locale } = {}) {
  const folder = await mkdtemp(path.join(tmpdir(), "workbench-"));
  const [env, store] = [{ ...process.env, PRENTICE_TOKEN: "" }, ["--db", path.join(folder, "store")]];
  const server = spawn(BINARY, ["serve", ...store, "--port", "0", ...serving], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "close");
  let browser;
  try {
    const link = await printedLink(server);
    browser = await chromium.launch({ executablePath: findChromium(), args: QUIET });
    const site = {
      browser,
      folder,
      faults: [],
      pages: [],
      stopServer: () => server.kill() && ended,
      newToken: (name, may) =>
        String(execFileSync(BINARY, ["token", "add", name, "--may", may, ...store], { stdio: "pipe" })).trim(),
    };
    await story(await Workbench.at(site, link, { locale })).catch(async (error) => {
      for (const page of site.pages)
        console.error(`The page read:\n${await page.locator("body").innerText().catch(String)}`);
      console.error(site.faults.join("\n"));
      throw error;
    });
    assert.deepEqual(site.faults, []);
  } finally {
    await browser?.close();
    server.kill();
    await ended;
    await rm(folder, { recursive: true });
  }
}

/** What a user does, by the labels that they see. */
class Workbench {
  constructor(site, page, link) {
    Object.assign(this, { site, page, link, stopServer: site.stopServer });
    site.pages.push(page);
    page.on("pageerror", (error) => site.faults.push(error.stack));
    page.on("console", (line) => /Content Security Policy/i.test(line.text()) && site.faults.push(line.text()));
    page.on("request", (request) => new URL(request.url()).origin === link.origin || site.faults.push(request.url()));
  }

  /** In a browser of its own. */
  static async at(site, link, { locale = "en-GB", ...options } = {}) {
    const context = await site.browser.newContext({ viewport: DESK, locale, ...options });
    context.setDefaultTimeout(Number(process.env.PATIENCE ?? 60) * 1000);
    if (process.env.UNBUILT) {
      await context.route("**/assets/**", (route) =>
        route.fulfill({ path: SOURCE + new URL(route.request().url()).pathname }),
      );
    }
    const workbench = new Workbench(site, await context.newPage(), link);
    await workbench.page.goto(link.href);
    return workbench;
  }

  /** Someone else, with a token of their own. */
  colleague(name, may = "teach") {
    return this.elsewhere(new URL(`#token=${this.site.newToken(name, may)}`, this.link));
  }

  elsewhere(link, options) {
    return Workbench.at(this.site, link, options);
  }

  /** The same workbench in another tab, with the same token. */
  async anotherTab(address = this.link.href) {
    const workbench = new Workbench(this.site, await this.page.context().newPage(), this.link);
    await workbench.page.goto(address);
    return workbench;
  }

  get token() {
    return this.link.hash.slice("#token=".length);
  }

  async undo() {
    await this.press("Undo", this.page.locator("aside"));
    await this.press("Undo it");
  }

  /** Runs statements as an application would, and gives the last one's rows. */
  async run(text, files = {}) {
    const headers = { Authorization: `Bearer ${this.token}` };
    const body = JSON.stringify({ text, files });
    const answer = await (await fetch(`${this.link.origin}/v1/run`, { method: "POST", headers, body })).json();
    assert.ok(answer.ok, answer.error?.message);
    return answer.results.at(-1).rows;
  }

  async hasFocus(control) {
    await this.settled();
    assert.ok(await control.evaluate((one) => one === document.activeElement));
  }

  async open(title) {
    await this.page.getByRole("navigation", { name: "Workbench" }).getByRole("link", { name: title }).click();
    await this.page.locator("nav a[aria-current]", { hasText: title }).waitFor();
    await this.settled();
  }

  async press(name, within = this.page) {
    await within.getByRole("button", { name, exact: true }).click();
    await this.settled();
  }

  async follow(name, within = this.page.locator("main")) {
    await within.getByRole("link", { name, exact: true }).first().click();
    await this.settled();
  }

  field(label, within = this.page) {
    return within.getByLabel(label, { exact: true }).and(this.page.locator("input, select, textarea"));
  }

  async choose(label, option, within = this.page) {
    await this.field(label, within).selectOption({ label: option });
    await this.settled();
  }

  async type(label, text, within = this.page) {
    await this.field(label, within).fill(text);
    await this.field(label, within).blur();
  }

  async upload(label, name, contents) {
    await this.field(label).setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
  }

  /** From the page of spreadsheets, whether or not there is a table. */
  async uploadTable(name, contents) {
    await this.page.goto(`${this.link.origin}/#/spreadsheets?view=upload`);
    await this.settled();
    await this.upload("File", name, contents);
    await this.press("Upload");
  }

  row(name) {
    return this.page.getByRole("row", { name });
  }

  async download(button) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return readFile(await file.path());
  }

  card(title) {
    return this.page.locator("section.card", { has: this.page.getByRole("heading", { name: title }) });
  }

  get dialog() {
    return this.page.getByRole("dialog");
  }

  get notice() {
    return this.page.locator(".notice");
  }

  async sees(text, within = this.page.locator("main")) {
    await within.getByText(text).first().waitFor();
  }

  async settled() {
    await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 30)));
    await this.page.waitForFunction(
      () =>
        !document.querySelector(
          document.querySelector("dialog") ? "dialog:last-of-type :is([aria-busy], .loading)" : "[aria-busy], .loading",
        ),
    );
  }

  /** A page that is worth a picture must fit a phone, and each control must have a name that a screen reader can say. */
  async look(name) {
    await this.settled();
    const unnamed = await this.page.evaluate(() =>
      Array.from(document.querySelectorAll("input, select, textarea, button, a"))
        .filter((one) => !one.ariaLabel && !one.labels?.length && !(one.matches("a, button") && one.textContent.trim()))
        .map((one) => one.outerHTML),
    );
    assert.deepEqual(unnamed, []);
    await this.photograph(name);
    await this.page.setViewportSize(PHONE);
    await this.photograph(`${name}-phone`);
    assert.deepEqual(await this.page.evaluate(misfits), [], name);
    await this.page.setViewportSize(DESK);
  }

  async photograph(name) {
    if (!process.env.SCREENSHOTS) return;
    const fullPage = (await this.dialog.count()) === 0;
    if (fullPage) await this.page.evaluate(() => document.scrollingElement.scrollTo(0, 0));
    await this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`), fullPage });
  }
}

/** In the page: what sticks out of the window, and the ordinary words that are broken over lines. */
function misfits() {
  const frames = [document.scrollingElement, ...document.querySelectorAll("dialog")];
  const found = frames
    .filter((frame) => frame.scrollWidth > frame.clientWidth)
    .map((one) => `${one.tagName} is too wide`);
  const texts = document.createTreeWalker(document.body, globalThis.NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const { 0: word, index } of texts.currentNode.data.matchAll(/(?<!\S)\p{L}{2,12}(?!\S)/gu)) {
      const range = document.createRange();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      const [first, ...others] = range.getClientRects();
      if (others.some((part) => part.top >= first.bottom - 1)) found.push(word);
    }
  }
  return found;
}

async function printedLink(server) {
  for await (const line of createInterface({ input: server.stdout })) {
    const link = /http:\S+#token=\S+/.exec(line);
    if (link) return new URL(link[0]);
  }
  throw new Error("the server printed no link");
}

function findChromium() {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  return process.env.CHROMIUM ?? onPath.find(existsSync) ?? assert.fail("install chromium, or set CHROMIUM");
}
