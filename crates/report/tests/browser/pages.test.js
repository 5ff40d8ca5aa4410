// The pages in a real browser, as bloomlab writes them for a small run.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";
import which from "which";

const folder = mkdtempSync(join(tmpdir(), "bloomlab-pages-"));
const url = (path) => pathToFileURL(join(folder, path)).href;
const REPORT = url("sweep/pages/index.html");
const ROWS = 104;
const TARGET = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../../../target", import.meta.url));
// `just test-pages` builds it as the Rust tests do, since any other choice of features compiles everything again.
const PROGRAM = join(TARGET, "debug/bloomlab");
let browser;

function bloomlab(...args) {
  execFileSync(PROGRAM, args, { stdio: ["ignore", "ignore", "inherit"] });
}

before(async () => {
  bloomlab("sweep", fileURLToPath(new URL("pages.toml", import.meta.url)), "--out", join(folder, "sweep"));
  bloomlab("measure", "--n", "1000", "--fpr", "1%", "--budget", "1e6", "--out", join(folder, "alone"));
  browser = await chromium.launch({ executablePath: await which("chromium"), args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A test on a fresh tab, which fails on any error in a script and on any request for another file. */
function onPage(name, options, check) {
  test(name, async () => {
    const page = await browser.newPage(options);
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    await page.goto(REPORT);
    await check(page);
    await page.close();
    assert.deepEqual(trouble, []);
  });
}

/** The texts of a column, in the rows that are shown. */
function column(page, key) {
  return page.locator(`table[data-source] th[data-key="${key}"]`).evaluate((heading) => {
    const rows = [...heading.closest("table").tBodies[0].rows].filter((row) => row.checkVisibility());
    return rows.map((row) => row.cells[heading.cellIndex].textContent);
  });
}

async function filter(page, heading, value) {
  const input = page.getByLabel(`Filter by ${heading}`, { exact: true });
  await input.fill(value);
  await input.press("Enter");
}

const distinct = (values) => [...new Set(values)];

/** From 0 for black to 1 for white. */
const lightness = (colour) => colour.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + part / 765, 0);

onPage("the deciding columns come first", {}, async (page) => {
  const headings = await page.locator("table[data-source] th").allTextContents();
  assert.deepEqual(headings.slice(0, 7), ["Row", "Backend", "n", "Result", "Measured", "Target", "95% interval"]);
});

onPage("a filter takes exact values, and numbers in any spelling", {}, async (page) => {
  await filter(page, "Backend", "rocksdb");
  assert.deepEqual(distinct(await column(page, "backend")), ["rocksdb"]);
  for (const spelling of ["27000", "27,000", "27k", "2.7e4"]) {
    await filter(page, "n", spelling);
    assert.deepEqual(await column(page, "n"), ["27,000", "27,000"]);
  }
  await filter(page, "Target", "0.05");
  await filter(page, "Backend", "Guava | parquet");
  assert.deepEqual(await column(page, "backend"), ["parquet", "guava"]);
  await page.getByRole("button", { name: "Show all" }).click();
  assert.equal((await column(page, "row")).length, ROWS);
});

onPage("filter and sort survive a reload, Back and Forward", {}, async (page) => {
  const sort = page.getByRole("button", { name: /^n\b/ });
  await filter(page, "Backend", "guava");
  const unsorted = await column(page, "n");
  await sort.click();
  await sort.click();
  const sorted = await column(page, "n");
  assert.deepEqual(sorted, unsorted.toReversed());
  assert.equal(new URL(page.url()).search, "?backend=guava&sort=-n");

  await page.reload();
  assert.deepEqual(await column(page, "n"), sorted);
  await page.getByRole("link", { name: "All reports" }).click();
  await page.goBack();
  assert.deepEqual(await column(page, "n"), sorted);
  assert.equal(await page.getByLabel("Filter by Backend").inputValue(), "guava");
  for (let step = 0; step < 3; step++) await page.goBack();
  assert.equal((await column(page, "n")).length, ROWS);
  await page.goForward();
  assert.deepEqual(await column(page, "n"), unsorted);
});

/** Follows a link to a row, and gives that row's number. */
async function follow(page, link) {
  const number = (await link.getAttribute("href")).replace("#row-", "");
  await link.click();
  const row = page.locator(`#row-${number}.cited`);
  await row.waitFor();
  const { y } = await row.boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height, `row ${number} is at ${y}`);
  return number;
}

onPage("a finding leads to its row, even one that is filtered out", {}, async (page) => {
  await filter(page, "Backend", "none of them");
  const number = await follow(page, page.locator("#findings + ul a[href^='#row-']").first());
  assert.deepEqual(await column(page, "row"), [number]);
});

onPage("a cell of a heat map leads to its row", {}, async (page) => {
  await page.goto(`${REPORT}?backend=none`);
  const map = page.locator("figure .slide", { hasText: "Measured rate / target:" }).filter({ hasText: "target 1%" });
  // The last line is n = 27,000, and the column before the last is parquet.
  await follow(page, map.locator("a").nth(-2));
  const row = await Promise.all(["backend", "n", "target"].map((key) => column(page, key)));
  assert.deepEqual(row.flat(), ["parquet", "27,000", "1%"]);
});

onPage("a row can be cited by itself", {}, async (page) => {
  await page.goto(`${REPORT}?backend=none#row-25`);
  const digest = createHash("sha256").update(readFileSync(join(folder, "sweep/pages/results.csv"))).digest("hex");
  const [[rate], [interval]] = [await column(page, "measured"), await column(page, "95-interval")];
  const citation = await page.locator("#row-citation").innerText();
  for (const part of ["rocksdb", "n = 27,000", rate, interval, "ssum", digest.slice(0, 16), "index.html#row-25"]) {
    assert.ok(citation.includes(part), `${part} is not in: ${citation}`);
  }
  assert.ok(!citation.includes(folder));
});

onPage("a row that misses its target has nothing green in it", {}, async (page) => {
  await page.goto(`${REPORT}?result=misses+target`);
  const cells = page.locator("table[data-source] tbody tr:visible td");
  const colours = await cells.evaluateAll((all) => all.map((cell) => getComputedStyle(cell).color));
  assert.ok(colours.length > 0);
  for (const [red, green, blue] of distinct(colours).map((colour) => colour.match(/\d+/g).map(Number))) {
    assert.ok(green <= Math.max(red, blue));
  }
});

onPage("every link within the page has its anchor, and the index leads back", {}, async (page) => {
  const dangling = await page.locator("a[href^='#']").evaluateAll((links) =>
    links.map((link) => link.getAttribute("href")).filter((href) => !document.getElementById(href.slice(1))),
  );
  assert.deepEqual(dangling, []);
  await page.getByRole("link", { name: "All reports" }).click();
  await page.locator("a.report").click();
  assert.equal(page.url(), REPORT);
});

onPage("a report with no index above it links to none", {}, async (page) => {
  await page.goto(url("alone/index.html"));
  assert.equal(await page.getByRole("link", { name: "All reports" }).count(), 0);
  assert.equal(await page.locator("figure").count(), 1);
});

onPage("users' text stays text", {}, async (page) => {
  assert.equal(await page.locator("h1").textContent(), 'Pages <b>&amp; "tags"</b>');
  assert.equal(await page.locator("b, i, img").count(), 0);
  await page.goto(url("sweep/pages/chart-1.svg"));
  assert.match(await page.locator(":root").textContent(), /<i>it's<\/i> "mine"/);
});

onPage("charts can be read on a phone", { viewport: { width: 360, height: 740 } }, async (page) => {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const texts = await page.locator("figure text:visible").evaluateAll((all) =>
    all.map((text) => {
      const { left, right } = text.getBoundingClientRect();
      return { text: text.textContent, left, right, size: text.getAttribute("font-size") * text.getScreenCTM().a };
    }),
  );
  assert.ok(texts.length > 100);
  assert.deepEqual(texts.filter(({ left, right, size }) => size < 10 || left < 0 || right > 360), []);
});

for (const [colorScheme, isDark] of [["light", false], ["dark", true]]) {
  onPage(`page and charts follow ${colorScheme} mode`, { colorScheme }, async (page) => {
    const style = async (selector, property) =>
      lightness(await page.locator(selector).first().evaluate((it, name) => getComputedStyle(it)[name], property));
    const assertContrast = (paper, ink) => assert.ok((isDark ? ink - paper : paper - ink) > 0.7, `${ink} on ${paper}`);
    assertContrast(await style("body", "backgroundColor"), await style("h1", "color"));
    assertContrast(await style("figure rect", "fill"), await style("figure text", "fill"));
    await page.goto(url("sweep/pages/chart-1.svg"));
    assertContrast(await style("rect", "fill"), await style("text", "fill"));
  });
}

onPage("a printed table has its headings on every sheet", {}, async (page) => {
  const text = execFileSync("pdftotext", ["-layout", "-", "-"], { input: await page.pdf(), encoding: "utf8" });
  const sheets = text.split("\f").filter((sheet) => /^\s*\d+\s+(rocksdb|parquet|guava)/m.test(sheet));
  assert.ok(sheets.length > 1);
  for (const sheet of sheets) assert.match(sheet, /Backend\s+n\s+Result/);
});
