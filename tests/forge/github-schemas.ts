// GitHub's published descriptions of its API, as checks of a request and of a reply.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../src/system/installation.js";

const tools = join(PACKAGE_ROOT, ".tools");
const require = createRequire(join(tools, "forge/package.json"));
const { buildSchema, graphql } = require("graphql");
const Ajv = require("ajv");

// GitHub lets `nullable` stand without a type, or beside an enum that lacks null. JSON Schema allows neither.
const openapi = JSON.parse(
  readFileSync(join(tools, "forge-files/generated/api.github.com.json"), "utf8"),
  (_, value) =>
    value?.nullable === true && (!value.type || value.enum)
      ? { anyOf: [{ ...value, nullable: undefined }, { type: "null" }] }
      : value,
);
const ajv = new Ajv({
  strict: false,
  validateFormats: false,
  validateSchema: false,
  inlineRefs: false,
  code: { optimize: false },
});
const schema = buildSchema(
  readFileSync(join(tools, "forge/node_modules/@octokit/graphql-schema/schema.graphql"), "utf8"),
  { assumeValid: true },
);

const resolved = (node) =>
  node?.$ref
    ? node.$ref
        .split("/")
        .slice(1)
        .reduce((part, key) => part[key], openapi)
    : node;
const schemaOf = (described) => resolved(resolved(described)?.content?.["application/json"]?.schema);

const validators = new Map();
function requireValid(what, own, value) {
  if (!validators.has(own))
    validators.set(own, ajv.compile({ ...own, components: { schemas: openapi.components.schemas } }));
  const validate = validators.get(own);
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors)}`);
}

/** The value, with every required member that it lacks filled in blank. */
function completed(described, value) {
  const own = resolved(described) ?? {};
  if (Array.isArray(value)) return value.map((item) => completed(own.items, item));
  if (value !== undefined && (value === null || typeof value !== "object")) return value;
  if (value === undefined && (own.nullable || own.anyOf?.some(({ type }) => type === "null"))) return null;
  const [choice] = own.anyOf ?? own.oneOf ?? own.allOf ?? [];
  if (choice && !own.properties) return completed(choice, value);
  if (value === undefined && own.type !== "object")
    return own.enum?.[0] ?? { string: "", boolean: false, array: [] }[own.type] ?? 0;
  const keys = [...(own.required ?? []), ...Object.keys(value ?? {})];
  return Object.fromEntries(keys.map((key) => [key, completed(own.properties?.[key], value?.[key])]));
}

/** A route such as "GET /repos/{owner}/{repo}". Both of its checks throw at what GitHub does not describe. */
export function operation(route) {
  const [method, path] = route.split(" ");
  const { parameters, requestBody, responses } = openapi.paths[path][method.toLowerCase()];
  return {
    checkRequest(query, body) {
      for (const [name, text] of query) {
        const parameter = parameters.map(resolved).find((own) => own.in === "query" && own.name === name);
        if (!parameter) throw new Error(`${route} has no parameter ${name}`);
        requireValid(`${route} ${name}`, parameter.schema, parameter.schema.type === "integer" ? Number(text) : text);
      }
      const own = schemaOf(requestBody);
      const unknown = Object.keys(body ?? {}).find((key) => !own?.properties?.[key]);
      if (unknown) throw new Error(`${route} takes no ${unknown}`);
      if (body !== undefined || requestBody?.required) requireValid(route, own, body);
    },
    reply(status, value) {
      if (!responses[status]) throw new Error(`${route} never answers ${status}`);
      const own = schemaOf(responses[status]);
      const body = completed(own, value);
      if (own) requireValid(`the reply to ${route}`, own, body);
      return { status, body };
    },
  };
}

/** An error with no path is one of the query or its variables, and not of a resolver. */
export async function execute({ query, variables }, rootValue) {
  const result = await graphql({ schema, source: query, variableValues: variables, rootValue });
  const invalid = result.errors?.find(({ path }) => path?.length !== 1);
  if (invalid) throw invalid;
  return result;
}
