import { useQuery } from "@tanstack/react-query";
import { Braces, OctagonX, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import type { AutonomyMap, MappedFile } from "../../../src/core/map/autonomy-map.js";
import type { Started, Symbols } from "../../../src/server/shapes.js";
import { revealed } from "../../../src/views/legible.js";
import { capitalised } from "../../../src/views/style.js";
import { getExact, original, post, withQuery } from "../api/client.js";
import { runPath, useMay } from "../api/queries.js";
import { QueueNotices } from "../controls/queue-notices.js";
import { NameField } from "../controls/signature.js";
import { Badge, ZONES } from "../parts/badges.js";
import { Field } from "../parts/fields.js";
import { FormDialog } from "../parts/form-dialog.js";
import { Card, Code, Facts } from "../parts/layout.js";
import { Empty, Loaded, Notice } from "../parts/states.js";

interface Place {
  file: MappedFile;
  repository: string;
}

interface Edit {
  action: "delete" | "refactor";
  symbol: Symbols["symbols"][number];
}

export function FilePanel({ file, repository, map }: Place & { map: AutonomyMap }): ReactNode {
  const { path, zone, rule, to_improve, worst_function } = file;
  const [edit, setEdit] = useState<Edit | null>(null);
  const mayPropose = useMay("submitter");
  const query = useQuery({
    queryKey: ["symbols", repository, map.commit, path],
    queryFn: () => getExact<Symbols>(withQuery("/symbols", { repository: original(repository), path: original(path) })),
    staleTime: 0,
  });
  // On a narrow screen the panel is far below the map.
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    panel.current?.scrollIntoView({ block: "nearest" });
  }, []);

  return (
    <div className="stack" ref={panel}>
      <Card title={path} aside={<Badge look={ZONES[zone]} />}>
        <Facts
          facts={{
            Why: capitalised(rule),
            "To improve": to_improve && capitalised(to_improve),
            Hardest: worst_function && <code>{`${worst_function.name}:${worst_function.line}`}</code>,
            Protected: file.protected && "A change to it goes to a person.",
          }}
        />
      </Card>
      <Card title={mayPropose ? "Propose a change" : "What it defines"}>
        <Loaded query={query}>
          {({ symbols, note }) =>
            note ? (
              <Notice tone="plain" title={note} />
            ) : symbols.length === 0 ? (
              <Empty icon={Braces} title="It defines no function or class" />
            ) : (
              <ul className="symbols">
                {symbols.map((symbol) => {
                  const name = revealed(symbol.name);
                  return (
                    <li key={name}>
                      <span>
                        <code>{name}</code>
                        <small>
                          line {symbol.line}
                          {map.dead_functions.some((own) => own.path === path && own.line === symbol.line) &&
                            " · looks unused"}
                        </small>
                      </span>
                      {mayPropose && (
                        <>
                          <button
                            type="button"
                            className="icon"
                            aria-label={`Refactor ${name}`}
                            title="Refactor"
                            onClick={() => setEdit({ action: "refactor", symbol })}
                          >
                            <Pencil />
                          </button>
                          <button
                            type="button"
                            className="icon"
                            aria-label={`Delete ${name}`}
                            title="Delete"
                            onClick={() => setEdit({ action: "delete", symbol })}
                          >
                            <Trash2 />
                          </button>
                        </>
                      )}
                    </li>
                  );
                })}
              </ul>
            )
          }
        </Loaded>
      </Card>
      {edit && <Proposal {...{ file, repository, ...edit }} onClose={() => setEdit(null)} />}
    </div>
  );
}

function Proposal({ file, repository, action, symbol, onClose }: Place & Edit & { onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  async function send(fields: object, request_id: string): Promise<void> {
    const { run_id } = await post<Started>("/proposals", {
      ...fields,
      request_id,
      action,
      repository,
      path: file.path,
      symbol: symbol.name,
    });
    navigate(runPath(run_id));
  }
  return (
    <FormDialog
      title={`${capitalised(action)} ${revealed(symbol.name)}`}
      verb="Propose"
      draftKey={[action, repository, file.path, symbol.name].join(" ")}
      send={send}
      onClose={onClose}
    >
      <p className="muted">
        {action === "delete" ? "Nothing may still refer to it." : "The new code must behave as the old does."} The edit
        is made and checked in a copy; your files stay as they are.
      </p>
      {action === "delete" ? (
        <Code label="The code to delete">{revealed(symbol.code)}</Code>
      ) : (
        <Field label="New code">
          <textarea name="new_code" className="mono" rows={14} required spellCheck={false} defaultValue={symbol.code} />
        </Field>
      )}
      <NameField />
      <QueueNotices beforeSubmitting />
      {file.zone === "RED" && (
        <Notice tone="warn" icon={OctagonX} title="This file is RED.">
          The proposal will be recorded, and refused: such a file is for a person to edit.
        </Notice>
      )}
    </FormDialog>
  );
}
