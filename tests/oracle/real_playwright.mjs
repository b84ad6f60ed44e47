// Runs snippets in the real Playwright. Each line in is {url, code, isFresh}, and each line out is what the code gave.
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';

const [modules, executablePath] = process.argv.slice(2), require = createRequire(`${modules}/`);
const { chromium, expect } = require('playwright/test');
const AsyncFunction = (async () => {}).constructor;
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext();

for await (const line of createInterface({ input: process.stdin })) {
  const { url, code, isFresh } = JSON.parse(line);
  if (isFresh) {
    await context.unrouteAll();
    await Promise.all(context.pages().map(each => each.close()));
    await context.newPage();
  }
  const [page] = context.pages();
  await page.goto(url);
  console.log(await new AsyncFunction('page', 'expect', `return ${code}`)(page, expect));
}
await browser.close();
