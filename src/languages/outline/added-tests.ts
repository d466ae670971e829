import { encloses, type TestSource } from "../../core/outline.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import type { Source } from "./outline.js";

/** Whether a file differs only by tests with new names, none of which runs anything as the file loads. */
export function onlyGainsTests(before: Source, after: Source): boolean {
  const oldTitles = new Set(before.tests.map(({ titles }) => titles.at(-1)));
  const added = after.tests.filter(({ titles }) => !oldTitles.has(titles.at(-1)));
  const calls = after.root.all("call");
  const isInert = ({ handles, ...test }: TestSource): boolean =>
    handles !== undefined &&
    calls.every((call) => !encloses(test, call) || encloses(handles.body, call) || encloses(call, handles.body));
  const withoutAdded = fingerprintOf(after.root, (node) => added.some((test) => encloses(test, node)));
  return added.every(isInert) && withoutAdded === fingerprintOf(before.root);
}
