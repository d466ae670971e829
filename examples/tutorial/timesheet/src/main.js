import { readFileSync } from "node:fs";
import { parseEntries } from "./entries.js";
import { invoice } from "./invoice.js";

const [file, hourlyRate] = process.argv.slice(2);
console.log(invoice(parseEntries(readFileSync(file, "utf8")), Number(hourlyRate) * 100));
