/** The types of node that are a function, in JavaScript and TypeScript. */
export const FUNCTION = /^(arrow_function|function_expression|(generator_)?function(_declaration)?|method_definition)$/;
