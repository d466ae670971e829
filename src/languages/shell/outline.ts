import type { OutlineReader } from "../outline/reader.js";

export const shell: OutlineReader = {
  functions: /^compound_statement$/,
  tests: () => [],
  // In a script that checks something, any command may be what fails it.
  assertion: (node) =>
    node.parent?.type === "program" &&
    node.is(/^(command|test_command|list|pipeline|if_statement|redirected_statement|negated_command)$/) &&
    !/^(\.|source|set|exit|cd|echo|trap)\s/.test(node.text)
      ? {}
      : null,
  declared: (node) => (node.type === "function_definition" ? node.tokens.filter(({ role }) => role === "name") : []),
  imports: () => [],
};
