import type { ReactNode } from "react";
import { keptCell, useCell } from "../api/cell.js";
import { useMe } from "../api/queries.js";
import { Field } from "../parts/fields.js";

const name = keptCell("cbc.name");

/** Who and why, as every control records them. */
export function Signature({ needsReason = false }: { needsReason?: boolean }): ReactNode {
  const typed = useCell(name);
  const proven = useMe()?.name;
  return (
    <div className="field-pair">
      <Field label={needsReason ? "Reason" : "Reason (optional)"}>
        <input name="reason" required={needsReason} maxLength={2000} autoComplete="off" />
      </Field>
      <Field label="Your name, for the record">
        {proven ? (
          <input value={proven} readOnly />
        ) : (
          <input name="by" value={typed} maxLength={100} onChange={({ target }) => name.set(target.value)} />
        )}
      </Field>
    </div>
  );
}
