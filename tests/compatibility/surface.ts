// All that a program may rely on, a line for each thing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { EXIT } from "../../src/cli/exit-codes.js";
import { TOOLS } from "../../src/editor/mcp/tools.js";
import * as library from "../../src/index.js";
import { parse as parseSource } from "../../src/languages/syntax/parse.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { allCommands } from "../support/commands.js";
import { staffedProject, startServer } from "../support/server.js";

const read = (...path) => readFileSync(join(PACKAGE_ROOT, ...path), "utf8");

function commands() {
  return allCommands().flatMap(({ path, command }) => {
    const withChoices = (name, { argChoices = [] }) => [name, ...argChoices.map((choice) => [name, choice].join(" "))];
    return [
      path,
      ...command.aliases().map((alias) => path.replace(/\S+$/, alias)),
      ...command.registeredArguments.flatMap((argument, index) => withChoices(`${path} $${index + 1}`, argument)),
      ...command.options.flatMap((option) => withChoices(`${path} ${option.long}`, option)),
    ];
  });
}

/** The paths of a JSON Schema's keys, and the words that they may hold. `follow` gives the schema that a `$ref` names. */
function keysOf(schema, path, follow) {
  if (typeof schema !== "object" || schema === null) return [];
  const { $ref, properties = {}, items, additionalProperties, anyOf = [], oneOf = [], allOf = [] } = schema;
  const own = properties.type?.const ? `${path}(${properties.type.const})` : path;
  return [
    ...($ref ? follow($ref, path) : []),
    ...(schema.enum ?? []).map((word) => `${path} = ${word}`),
    ...Object.entries(properties).flatMap(([key, inner]) => [
      `${own}.${key}`,
      ...keysOf(inner, `${own}.${key}`, follow),
    ]),
    ...[items, additionalProperties, ...anyOf, ...oneOf, ...allOf].flatMap((inner) => keysOf(inner, path, follow)),
  ];
}

function schemas() {
  return readdirSync(join(PACKAGE_ROOT, "schemas")).flatMap((file) => {
    const schema = JSON.parse(read("schemas", file));
    const within = (seen) => (ref, path) =>
      seen.includes(ref) ? [] : keysOf(schema.$defs?.[ref.split("/").at(-1)], path, within([...seen, ref]));
    return keysOf(schema, file.split(".")[0], within([]));
  });
}

async function routes() {
  const server = await startServer(staffedProject());
  const { body } = await server.get("/openapi.json").finally(() => server.stop());
  const named = (ref, path) => [`${path} is ${ref.split("/").at(-1)}`];
  const inContent = ({ content = {} } = {}, path) => keysOf(content["application/json"]?.schema, path, named);
  const operations = Object.entries(body.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => {
      const route = `${method.toUpperCase()} ${path}`;
      const [, answer] = Object.entries(responses).find(([status]) => status.startsWith("2")) ?? [];
      return [
        route,
        ...parameters.map(({ name }) => `${route} ?${name}`),
        ...inContent(requestBody, `${route} body`),
        ...inContent(answer, `${route} answer`),
      ];
    }),
  );
  return [...operations, ...Object.entries(body.components.schemas).flatMap(([name, one]) => keysOf(one, name, named))];
}

/** The exported types with their keys, which are the options of each function and the keys of what --json prints. */
async function types() {
  const lines = [];
  for (const [, list, from] of read("dist/types/index.d.ts").matchAll(/^export (?:type )?\{(.*)\} from "(.*)\.js"/gm)) {
    const names = list.match(/\b[A-Z]\w+/g) ?? [];
    const kinds = ["interface_declaration", "type_alias_declaration", "variable_declarator"];
    await parseSource("typescript", read("dist/types", `${from}.d.ts`), "a").then((root) => {
      for (const declaration of root.descendants(...kinds)) {
        const name = declaration.field("name").text;
        const keys = declaration.descendants("property_signature").map((key) => key.field("name").text);
        if (names.includes(name)) lines.push(name, ...keys.map((key) => `${name} has ${key}`));
      }
    });
  }
  return lines;
}

export async function surface() {
  const action = parse(read("action.yml"));
  const parts = {
    command: commands(),
    exit: Object.entries(EXIT).map(([name, code]) => `${code} ${name}`),
    export: Object.keys(library),
    type: await types(),
    schema: schemas(),
    http: await routes(),
    mcp: Object.entries(TOOLS).flatMap(([name, { input }]) => [
      name,
      ...Object.keys(input.shape ?? input).map((key) => `${name}.${key}`),
    ]),
    action: ["inputs", "outputs"].flatMap((side) => Object.keys(action[side]).map((name) => `${side}.${name}`)),
  };
  return new Set(Object.entries(parts).flatMap(([part, lines]) => lines.map((line) => `${part}: ${line}`)));
}
