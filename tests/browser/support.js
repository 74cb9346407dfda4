// Starts a server with an empty store, and opens the link that it prints in Chromium.
//
// PRENTICE_BIN and CHROMIUM name other programs than the usual ones. SCREENSHOTS names a folder for pictures.
// PATIENCE is how many seconds to wait for a page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const BINARY = process.env.PRENTICE_BIN ?? path.join(import.meta.dirname, "../../target/debug/prentice");
const DESK = { width: 1280, height: 860 };
const PHONE = { width: 390, height: 800 };
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** Runs `story` on a fresh workbench. It fails if a page throws, breaks the content policy or asks another host. */
export async function withWorkbench(story) {
  const env = { ...process.env, PRENTICE_TOKEN: "" };
  const server = spawn(BINARY, ["serve", "--memory", "--port", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "close");
  let browser;
  try {
    const link = await printedLink(server);
    browser = await chromium.launch({ executablePath: findChromium(), args: QUIET });
    const context = await browser.newContext({ viewport: DESK, locale: "en-GB" });
    context.setDefaultTimeout(Number(process.env.PATIENCE ?? 60) * 1000);
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => new URL(request.url()).origin === link.origin || faults.push(request.url()));
    await page.goto(link.href);
    const workbench = new Workbench(page, link, () => server.kill() && ended);
    await story(workbench).catch(async (error) => {
      console.error(`The page read:\n${await page.locator("body").innerText()}\n${faults.join("\n")}`);
      throw error;
    });
    assert.deepEqual(faults, []);
  } finally {
    await browser?.close();
    server.kill();
    await ended;
  }
}

/** What a user does, by the labels that they see. */
class Workbench {
  constructor(page, link, stopServer) {
    Object.assign(this, { page, link, stopServer });
  }

  /** The same workbench in another tab, with the same token. */
  async anotherTab() {
    const page = await this.page.context().newPage();
    await page.goto(this.link.href);
    return new Workbench(page, this.link, this.stopServer);
  }

  /** Runs statements as an application would, and gives the last one's rows. */
  async run(text, files = {}) {
    const headers = { Authorization: `Bearer ${this.link.hash.slice("#token=".length)}` };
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
    await this.page.waitForFunction(() => !document.querySelector("[aria-busy], .loading"));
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
