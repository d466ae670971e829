// What the user docs show a program, as pairs of an owner and one of its members.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { EXIT } from "../../src/cli/exit-codes.js";
import { MCP_TOOLS } from "../../src/editor/mcp/tools.js";
import * as library from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { allCommands } from "../support/commands.js";
import { staffedProject, startServer } from "../support/server.js";
import { syntaxOf } from "../support/syntax.js";

const read = (...path) => readFileSync(join(PACKAGE_ROOT, ...path), "utf8");

/** Every word that the user docs print as code, apart from the tutorial's transcripts and edits, which are for people. */
const DOCUMENTED = new Set(
  ["README.md", ...readdirSync(join(PACKAGE_ROOT, "docs")).map((name) => `docs/${name}`)]
    .filter((path) => path.endsWith(".md") && path !== "docs/architecture.md")
    .flatMap((path) => read(path).match(/```[^]*?```|`[^`\n]+`/g) ?? [])
    .filter((code) => !/^```(console|diff)/.test(code))
    .flatMap((code) => code.match(/[\w-]+/g) ?? []),
);

const membersOf = (owner, members) => members.map((member) => [owner, member]);

function commands() {
  const withChoices = (name, { argChoices = [] }) => [name, ...argChoices.map((choice) => [name, choice].join("="))];
  return allCommands().flatMap(({ path, command }) => [
    ...membersOf(`commands of ${path.replace(/ \S+$/, "")}`, [command.name(), ...command.aliases()]),
    ...membersOf(path, [
      ...command.registeredArguments.flatMap((argument, index) => withChoices(`$${index + 1}`, argument)),
      ...command.options.flatMap((option) => withChoices(option.long, option)),
    ]),
  ]);
}

/** A JSON Schema's keys, and the words that they may hold. `follow` gives those of the schema that a `$ref` names. */
function keysOf(schema, path, follow) {
  if (typeof schema !== "object" || schema === null) return [];
  const { $ref, properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  const own = properties.type?.const ? `${path}(${properties.type.const})` : path;
  return [
    ...($ref ? follow($ref, path) : []),
    ...membersOf(
      path,
      (schema.enum ?? []).map((word) => `=${word}`.replaceAll(" ", "_")),
    ),
    ...Object.entries(properties).flatMap(([key, inner]) => [[own, key], ...keysOf(inner, `${own}.${key}`, follow)]),
    ...[items, additionalProperties, ...anyOf, ...oneOf, ...allOf].flatMap((inner) => keysOf(inner, path, follow)),
  ];
}

function schemaKeys() {
  return readdirSync(join(PACKAGE_ROOT, "schemas")).flatMap((file) => {
    const schema = JSON.parse(read("schemas", file));
    const within = (seen) => (ref, path) =>
      seen.includes(ref) ? [] : keysOf(schema.$defs?.[ref.split("/").at(-1)], path, within([...seen, ref]));
    return keysOf(schema, `schema ${file.split(".")[0]}`, within([]));
  });
}

async function http() {
  const server = await startServer(staffedProject());
  const { body } = await server.get("/openapi.json").finally(() => server.stop());
  const named = (ref, path) => [[path, `#${ref.split("/").at(-1)}`]];
  const inContent = ({ content = {} } = {}, path) => keysOf(content["application/json"]?.schema, path, named);
  const operations = Object.entries(body.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
  const keys = operations.flatMap(({ method, path, parameters = [], requestBody, responses }) => {
    const [, answer] = Object.entries(responses).find(([status]) => status.startsWith("2")) ?? [];
    return [
      ...membersOf(
        `${method} ${path} parameters`,
        parameters.map(({ name }) => name),
      ),
      ...inContent(requestBody, `${method} ${path} body`),
      ...inContent(answer, `${method} ${path} answer`),
    ];
  });
  // These two are in schemas/ as well.
  const shared = Object.entries(body.components.schemas)
    .filter(([name]) => name !== "Event" && name !== "Run")
    .flatMap(([name, one]) => keysOf(one, `http #${name}`, named));
  return { routes: operations.map(({ method, path }) => [method, path]), keys: [...keys, ...shared] };
}

/** The keys of what --json prints, from the library's result types. The docs name no type, so one may be renamed. */
async function typeKeys() {
  const keys = [];
  for (const [, list, from] of read("dist/types/index.d.ts").matchAll(/^export (?:type )?\{(.*)\} from "(.*)\.js"/gm)) {
    const root = await syntaxOf("typescript", read("dist/types", `${from}.d.ts`));
    for (const declaration of root.descendants(
      "interface_declaration",
      "type_alias_declaration",
      "variable_declarator",
    )) {
      const name = declaration.field("name").text;
      if (name.endsWith("Options") || !list.match(/\w+/g).includes(name)) continue;
      for (const key of declaration.descendants("property_signature"))
        keys.push(["result keys", key.field("name").text]);
    }
  }
  return keys;
}

/** A key is documented if the docs show it and each key above it. */
function isDocumented([owner, member]) {
  const above = owner.match(/(?<=[.(])\w+/g) ?? [];
  return [...above, member.replace(/^=/, "")].every((word) => DOCUMENTED.has(word) || word.startsWith("#"));
}

/** All that the product has, and the part of it that programs may rely on. */
export async function surface() {
  const action = parse(read("action.yml"));
  const { routes, keys: httpKeys } = await http();
  const names = [
    ...commands(),
    ...membersOf(
      "exit codes",
      Object.entries(EXIT).map(([name, code]) => `${code}=${name}`),
    ),
    ...membersOf("library functions", Object.keys(library)),
    ...routes,
    ...Object.entries(MCP_TOOLS).flatMap(([name, { input }]) => [
      ["mcp tools", name],
      ...membersOf(`mcp ${name}`, Object.keys(input.shape ?? input)),
    ]),
    ...["inputs", "outputs"].flatMap((side) => membersOf(`action ${side}`, Object.keys(action[side]))),
  ];
  const keys = [...schemaKeys(), ...httpKeys, ...(await typeKeys())];
  return { present: [...names, ...keys], documented: [...names, ...keys.filter(isDocumented)] };
}
