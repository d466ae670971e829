// Without a config of its own, Vitest would use the nearest one above this folder.
export default {};
