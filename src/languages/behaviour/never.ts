import { either, exactly, type Shape } from "../../core/behaviour/shape.js";

/** The shape that has no value. A type that holds itself is cut off with it. */
export const NEVER: Shape = { kind: "either", options: [] };

const isNever = (shape: Shape): boolean => shape.kind === "either" && shape.options.length === 0;

/** A list of what cannot be is empty, an optional field of it is left out, and what needs it cannot be either. */
function withoutNever(shape: Shape): Shape {
  switch (shape.kind) {
    case "either": {
      const options = shape.options.map(withoutNever).filter((option) => !isNever(option));
      return options.length > 0 ? either(options) : NEVER;
    }
    case "sequence": {
      const item = withoutNever(shape.item);
      return isNever(item) ? exactly({ kind: "sequence", type: shape.type, items: [] }) : { ...shape, item };
    }
    case "mapping": {
      const [key, value] = [withoutNever(shape.key), withoutNever(shape.value)];
      return isNever(key) || isNever(value)
        ? exactly({ kind: "mapping", type: shape.type, pairs: [] })
        : { ...shape, key, value };
    }
    case "tuple": {
      const items = shape.items.map(withoutNever);
      return items.some(isNever) ? NEVER : { ...shape, items };
    }
    case "record": {
      const fields = shape.fields.map((field) => ({ ...field, shape: withoutNever(field.shape) }));
      const kept = fields.filter((field) => !isNever(field.shape));
      return fields.some((field) => !field.optional && !kept.includes(field)) ? NEVER : { ...shape, fields: kept };
    }
    case "built": {
      const [args, named] = [withoutNever(shape.args), withoutNever(shape.named)];
      return isNever(args) || isNever(named) ? NEVER : { ...shape, args, named };
    }
    default:
      return shape;
  }
}

/** As `withoutNever`, for a whole parameter: where its type allows no value, recorded calls must show some. */
export function possible(shape: Shape): Shape {
  const left = withoutNever(shape);
  return isNever(left) ? { kind: "unknown" } : left;
}
