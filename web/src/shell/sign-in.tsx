import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCell } from "../api/cell.js";
import { token, wasRefused } from "../api/client.js";
import { Field } from "../parts/fields.js";
import { Notice } from "../parts/states.js";
import mark from "./mark.svg";

export function SignIn(): ReactNode {
  const [typed, setTyped] = useState("");
  return (
    <main className="sign-in">
      <title>Sign in · cbc</title>
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          wasRefused.set(false);
          token.set(typed.trim());
        }}
      >
        <img src={mark} alt="" />
        <h1>Correct by Construction</h1>
        <p className="muted">
          Enter your own token or the value of <code>CBC_API_TOKEN</code>, or open the link that <code>cbc serve</code>{" "}
          printed.
        </p>
        {useCell(wasRefused) && <Notice tone="bad" icon={TriangleAlert} title="The server refused that token." />}
        <Field label="Token">
          <input
            type="password"
            required
            autoComplete="current-password"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </Field>
        <button type="submit" className="primary">
          Open the dashboard
        </button>
      </form>
    </main>
  );
}
