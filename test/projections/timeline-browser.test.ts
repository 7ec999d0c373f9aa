import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { scratchRepo, type Scratch } from "../support/scratch.js";
import { SLOW } from "../support/slow.js";
import { HOSTILE, longLog, pageOf, weekOfWork } from "./timeline-support.js";

const executablePath =
  process.env.CHROMIUM ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find(existsSync);
if (!executablePath)
  console.warn("Skipping the browser tests: put chromium on PATH, or set CHROMIUM");

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"];

describe.skipIf(!executablePath)("the timeline in Chromium", SLOW, () => {
  let browser: Browser;
  let week: string;

  async function addressOf(repo: Scratch) {
    await pageOf(repo);
    return pathToFileURL(repo.path("checkpoint-timeline.html")).href;
  }

  beforeAll(async () => {
    const args = [...OFFLINE, "--disable-gpu", "--disable-quic", "--no-first-run"];
    browser = await chromium.launch({ executablePath, args });
    week = await addressOf(await weekOfWork());
  }, SLOW.timeout);
  afterAll(() => browser.close());

  /** Runs some steps on a page, which must make no request and log nothing. */
  async function visit(
    address: string,
    steps: (page: Page) => Promise<void>,
    options: BrowserContextOptions = {},
  ) {
    const page = await browser.newPage({ timezoneId: "UTC", locale: "en-GB", ...options });
    const events: string[] = [];
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    await page.goto(address);
    await steps(page);
    await page.close();
    expect(events).toEqual([address.split("#")[0]]);
  }

  const headline = (page: Page) => page.locator(".headline").textContent();
  const listed = (page: Page) => page.locator(".row .title").allTextContents();

  it("shows the lanes, the selected point and what replaced what", () =>
    visit(week, async (page) => {
      const lanes = await page.locator(".label b").allTextContents();
      expect(lanes).toEqual(["main", "auth", "search", "spike"]);
      await page.getByRole("option", { name: "Race fixed" }).click();
      expect(await page.locator(".panel").textContent()).toMatch(
        /Race fixedBob.*Take a lock.*Superseded hereRetry three times.*NextLoad-test it/,
      );
      const inForce = page.locator("details", { hasText: "In force on main" });
      expect(await inForce.textContent()).toMatch(/Take a lock.*ReplacesRetry three times/);
      const permalink = page.url();
      await inForce.getByRole("button", { name: "Ann" }).click();
      expect(await headline(page)).toBe("Planned");
      await visit(permalink, async (other) => expect(await headline(other)).toBe("Race fixed"));
    }));

  it("keeps stored text as text, under a policy that forbids requests", () =>
    visit(week, async (page) => {
      await page.locator(".row", { hasText: "onerror" }).click();
      expect([await headline(page), await page.title()]).toEqual([HOSTILE, "project timeline"]);
      expect(await page.locator("img").count()).toBe(0);
      page.removeAllListeners("console");
      const refused = await page.evaluate(() => {
        void fetch("data:,").catch(() => undefined);
        return new Promise((done) =>
          addEventListener("securitypolicyviolation", (event) => done(event.violatedDirective)),
        );
      });
      expect(refused).toBe("connect-src");
    }));

  it("filters by author, branch, date and words", () =>
    visit(week, async (page) => {
      const after = async (change: () => Promise<unknown>) => {
        await change();
        const titles = await listed(page);
        await page.getByRole("button", { name: "Clear" }).click();
        return titles;
      };
      const field = (label: string) => page.getByLabel(label, { exact: true });
      expect(await after(() => field("Author").selectOption("Ann"))).toEqual([
        ...["Released", "search merged into main", "Search works", "Planned"],
      ]);
      expect(await after(() => field("Branch").selectOption("spike"))).toEqual([HOSTILE]);
      const days = async () => {
        await field("From").fill("2026-03-03");
        await field("To").fill("2026-03-04");
      };
      expect(await after(days)).toEqual(["Search works", "Race fixed"]);
      expect(await after(() => field("Words").fill("CAFE tabs"))).toEqual([
        ...["auth merged into main", "Race reproduced"],
      ]);
      expect(await listed(page)).toHaveLength(8);
      await field("Words").fill("nowhere");
      expect(await page.getByText("No checkpoint matches").isVisible()).toBe(true);
      expect(await page.locator(".item").count()).toBe(0);
    }));

  it("works by keyboard alone", () =>
    visit(week, async (page) => {
      const press = async (...keys: string[]) => {
        for (const key of keys) await page.keyboard.press(key);
        return headline(page);
      };
      const reach = async (selector: string) => {
        for (let tabs = 0; tabs < 20 && !(await page.locator(`${selector}:focus`).count()); tabs++)
          await page.keyboard.press("Tab");
      };
      await reach(".window");
      expect(await press("ArrowLeft")).toBe("search merged into main");
      expect(await press("Home", "ArrowDown")).toBe("Race reproduced");
      expect(await press("ArrowRight", "ArrowDown")).toBe("Search works");
      await reach(".row");
      expect(await press("ArrowDown", "ArrowDown")).toBe("Race reproduced");
      expect(await press("/", "p", "l", "a", "n")).toBe("Planned");
    }));

  it("follows the system's theme, and fits a phone", () =>
    visit(
      week,
      async (page) => {
        const background = () =>
          page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        expect(await background()).toBe("rgb(16, 18, 24)");
        await page.getByRole("button", { name: "Light theme" }).click();
        expect(await background()).toBe("rgb(245, 245, 242)");
        await page.locator(".row", { hasText: "onerror" }).click();
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
        const top = (await page.locator(".headline").boundingBox())?.y ?? -1;
        expect(top >= 0 && top < 640).toBe(true);
      },
      { colorScheme: "dark", viewport: { width: 320, height: 640 } },
    ));

  it("says so when there is nothing to show", async () =>
    visit(await addressOf(await scratchRepo()), async (page) => {
      expect(await page.getByText("There are no checkpoints").isVisible()).toBe(true);
    }));

  it("draws only a part of 5,000 checkpoints, and reaches any of them", async () => {
    const repo = await longLog(5001, (at) => ({
      git: { branch: `topic-${Math.floor(at / 100)}` },
    }));
    await visit(await addressOf(repo), async (page) => {
      expect(await page.locator(".notice").textContent()).toContain("Only the newest 5,000");
      await page.locator(".window").press("Home");
      expect(await headline(page)).toBe("Entry 1");
      expect(await page.getByRole("option", { selected: true, name: "Entry 1" }).isVisible()).toBe(
        true,
      );
      expect(await page.locator("*").count()).toBeLessThan(1500);
      await page.getByLabel("Words").fill("entry 4321");
      expect(await listed(page)).toEqual(["Entry 4321"]);
    });
  });
});
