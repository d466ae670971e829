const MAX_STEPS = 4;

/** Round values from 0 up to the first that is at or above `max`, which must be above 0. */
export function ticksUpTo(max: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(max / MAX_STEPS));
  const step = unit * ([1, 2, 2.5, 5].find((factor) => factor * unit * MAX_STEPS >= max) ?? 10);
  const rounded = (value: number): number => Number(value.toPrecision(12));
  return Array.from({ length: Math.ceil(rounded(max / step)) + 1 }, (_, index) => rounded(index * step));
}
