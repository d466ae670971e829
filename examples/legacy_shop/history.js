// Makes a repository of the shop, with two years of history: node history.js FOLDER
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Oldest first: days ago, the subject, the file, and a piece of the line that the commit added to it. */
const EDITS = [
  [640, "Give staff a discount, but not on alcohol", "src/pricing.js", '"staff"'],
  [555, "Allow two more days for the islands", "src/shipping.js", "postcode.startsWith"],
  [470, "Leave refunds out of the monthly report", "src/reports.js", "order.refunded"],
  [390, "Refuse to reserve what is not there", "src/stock.js", "throw new RangeError"],
  [300, "Export the monthly report", "src/index.js", "monthlyReport"],
  [215, "Ship nothing at the weekend", "src/shipping.js", "weekday >= 5"],
  [170, "Reward five years of custom", "src/pricing.js", "years >= 5"],
  [158, "Add a bulk discount", "src/pricing.js", "quantity >= 50"],
  [141, "Add the spring coupon", "src/pricing.js", "SPRING"],
  [127, "Add the welcome coupon", "src/pricing.js", "WELCOME"],
  [125, "Stop the welcome coupon from paying customers", "src/pricing.js", "cents < 0"],
  [104, "Keep to fixed book prices", "src/pricing.js", '"books"'],
  [88, "Add the Tuesday discount for pensioners", "src/pricing.js", "age >= 65"],
  [71, "Honour the terms agreed with customer 4711", "src/pricing.js", "4711"],
  [55, "Mark down clearance stock", "src/pricing.js", "clearance"],
  [40, "Withhold discounts from overdue accounts", "src/pricing.js", "overdue"],
  [26, "Never discount gift cards", "src/pricing.js", "gift card"],
  [12, "Cap stacked discounts", "src/pricing.js", "percent > 40"],
  [3, "Skip the rules for plain retail orders", "src/pricing.js", '"retail"'],
];
const AGE_IN_DAYS = 730;

const [target] = process.argv.slice(2);
if (!target || (existsSync(target) && readdirSync(target).length > 0)) {
  console.error("usage: node history.js FOLDER, where FOLDER is new or empty");
  process.exit(2);
}

const shop = fileURLToPath(new URL("shop", import.meta.url));
const paths = readdirSync(shop, { recursive: true }).filter((path) => statSync(join(shop, path)).isFile());

/** A file without the lines that later commits add. */
function versionOf(path, editsMade) {
  const later = EDITS.slice(editsMade).filter((edit) => edit[2] === path);
  const lines = readFileSync(join(shop, path), "utf8").split("\n");
  return lines.filter((line) => !later.some((edit) => line.includes(edit[3]))).join("\n");
}

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

function commit(daysAgo, subject, changed, editsMade) {
  const time = Math.floor(Date.now() / 1000) - daysAgo * 86_400;
  const files = changed.map((path) => `M 100644 inline ${path}\n${data(versionOf(path, editsMade))}`);
  return `commit refs/heads/main\ncommitter Example shop <shop@example.invalid> ${time} +0000\n${data(subject)}${files.join("")}`;
}

const commits = [
  commit(AGE_IN_DAYS, "Start the back office", paths, 0),
  ...EDITS.map(([daysAgo, subject, path], index) => commit(daysAgo, subject, [path], index + 1)),
];

mkdirSync(target, { recursive: true });
const git = (args, input) => execFileSync("git", args, { cwd: target, input });
git(["init", "--quiet", "--initial-branch=main"]);
git(["fast-import", "--quiet"], commits.join(""));
git(["reset", "--quiet", "--hard"]);
