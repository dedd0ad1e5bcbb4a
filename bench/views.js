// The page's views, driven as a user drives them. Each function gives the milliseconds that the user waits.

import { respond } from "./respond.js";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const show = (page, name) => page.getByRole("tab", { name }).click();

async function timed(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/** From the start of the navigation to the first highlights, for a user who pastes a report as soon as there is a box. */
export async function firstResult(page, url, text) {
  await page.goto(url);
  await page.locator("#report").fill(text);
  await page.waitForFunction(() => document.querySelector("mark"));
  return page.evaluate(() => performance.now());
}

export const typeReport = (page, text) => page.evaluate(respond, ["#report", text, ".report-text"]);

/** Both boxes change at once, and the wait ends when both reports are shown. */
export async function typePair(page, draft, final) {
  await show(page, "Compare");
  return page.evaluate(
    async (texts) => {
      const start = performance.now();
      for (const [id, value] of Object.entries(texts)) {
        Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input", { bubbles: true }));
      }
      const shown = () => Array.from(document.querySelectorAll("#view-Compare .report-text"), (p) => p.textContent);
      do await new Promise(requestAnimationFrame);
      while (!Object.values(texts).every((text) => shown().includes(text)));
      await new Promise((painted) => setTimeout(painted));
      return performance.now() - start;
    },
    { "compare-draft": draft, "compare-final": final },
  );
}

/** From handing in an answer to the first built-in case to its feedback. */
export async function answerCase(page, text) {
  await show(page, "Practice");
  await page.getByLabel("Your answer", { exact: true }).fill(text);
  const time = await button(page, "Check my report").evaluate(async (check) => {
    const start = performance.now();
    check.click();
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector("#view-Practice .report-text"));
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - start;
  });
  await button(page, "Try again").click();
  return time;
}

/** `measure` is given the wait, which begins once the file has been chosen. */
export async function labelArchive(page, path, count, measure = timed) {
  await show(page, "Workbench");
  await page.locator(".workbench input[multiple]").setInputFiles(path);
  return measure(async () => {
    await button(page, "Add and label").click();
    await page.locator("#hit-count", { hasText: `${count.toLocaleString("en")} reports` }).waitFor();
    await page.locator("#progress").waitFor({ state: "detached" });
  });
}

export async function compareArchives(page, drafts, finals) {
  await show(page, "Compare");
  await button(page, "Many pairs").click();
  for (const [name, path] of Object.entries({ "Choose drafts…": drafts, "Choose final reports…": finals })) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
    await chooser.setFiles(path);
  }
  return timed(async () => {
    await button(page, "Compare all").click();
    await button(page, "Export discrepancies").waitFor();
  });
}
