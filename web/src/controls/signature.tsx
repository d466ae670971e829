import type { ReactNode } from "react";
import { useCell } from "../api/cell.js";
import { useMe } from "../api/queries.js";
import { typedName } from "../api/token.js";
import { Field } from "../parts/fields.js";

/** Who and why, as every control records them. */
export function Signature({ needsReason = false }: { needsReason?: boolean }): ReactNode {
  return (
    <div className="field-pair">
      <Field label={needsReason ? "Reason" : "Reason (optional)"}>
        <input name="reason" required={needsReason} maxLength={2000} autoComplete="off" />
      </Field>
      <NameField />
    </div>
  );
}

export function NameField(): ReactNode {
  const typed = useCell(typedName);
  const proven = useMe()?.name;
  return (
    <Field label="Your name, for the record">
      {proven ? (
        <input value={proven} readOnly />
      ) : (
        <input name="by" value={typed} maxLength={100} onChange={({ target }) => typedName.set(target.value)} />
      )}
    </Field>
  );
}
