import { test } from "node:test";
import { assertAccessible } from "./axe.js";
import { TABLE } from "./reports.js";
import { allLabelled, button, chooseFiles, field, file, openPage, showView } from "./site.js";

const SCREENS = {
  "a wide, light screen": { colorScheme: "light" },
  "a dark phone": { colorScheme: "dark", viewport: { width: 320, height: 640 } },
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`no axe violation on ${screen}`, async (t) => {
    const { page } = await openPage(t, options);
    const check = async (selector) => {
      await page.locator(selector).first().waitFor();
      await assertAccessible(page);
    };
    await button(page, "Heart failure").click();
    await check("mark");
    await button(page, "Help").click();
    await check("dialog");
    await page.keyboard.press("Escape");

    await showView(page, "Workbench");
    await check(".welcome");
    await chooseFiles(page, "Add files…", [file("export.csv", TABLE), file("z.jsonl", "{")]);
    await check(".preview");
    await button(page, "Add and label").click();
    await allLabelled(page, 4);
    await page.locator("mark").first().click();
    await button(page, "Uncertain").click();
    await button(page, /^The model's answer/).click();
    await check(".unfolded");
    await button(page, "Export…").click();
    await check("dialog");
    await page.keyboard.press("Escape");

    await showView(page, "Label");
    await field(page, "Model").selectOption({ label: "Entities, Spanish" });
    await button(page, "Riñones").click();
    await check("mark.entity");
  });
}
