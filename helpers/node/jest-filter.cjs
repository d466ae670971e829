// Narrows a Jest run to the files that cbc asks for, among those that the project's own command selects.
const { isWanted } = require("./report.cjs");

// Jest reads paths from version 30 on, and objects before.
module.exports = async (paths) => ({ filtered: paths.filter(isWanted).flatMap((test) => [test, { test }]) });
