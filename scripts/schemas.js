// Writes schemas/ from the schemas that the code itself checks against. Build first.
import { mkdirSync, writeFileSync } from "node:fs";
import { jsonSchemas } from "../dist/schemas.js";

const folder = new URL("../schemas/", import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [name, schema] of Object.entries(jsonSchemas()))
  writeFileSync(new URL(`${name}.schema.json`, folder), `${JSON.stringify(schema, null, 2)}\n`);
