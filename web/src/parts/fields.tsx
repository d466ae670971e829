import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { useAddress } from "./address.js";

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export type Choice = readonly [value: string, label: string];

export function Options({ choices }: { choices: readonly Choice[] }): ReactNode {
  return choices.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

/** Sets one parameter of the address. */
export function Filter({
  name,
  label,
  choices,
}: {
  name: string;
  label: string;
  choices: readonly Choice[];
}): ReactNode {
  const { param, change } = useAddress();
  return (
    <select aria-label={label} value={param(name)} onChange={({ target }) => change({ [name]: target.value })}>
      <Options choices={choices} />
    </select>
  );
}

/** Sets the address's `q`. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const { param, change } = useAddress();
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={param("q")}
        onChange={({ target }) => change({ q: target.value })}
      />
      <kbd>/</kbd>
    </div>
  );
}
