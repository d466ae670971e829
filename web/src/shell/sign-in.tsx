import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCell } from "../api/cell.js";
import { signIn, wasRefused } from "../api/token.js";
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
          signIn(typed);
        }}
      >
        <img src={mark} alt="" />
        <h1>Correct by Construction</h1>
        <p className="muted">
          Paste the link that <code>cbc serve</code> printed, your own token, or the value of <code>CBC_API_TOKEN</code>
          .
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
