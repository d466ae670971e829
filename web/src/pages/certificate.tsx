import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { request } from "../api/client.js";
import { runPath } from "../api/queries.js";
import { Page } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";

/** Of one run, or with no id of the whole store. */
export function Certificate({ id }: { id?: string }): ReactNode {
  const path = id === undefined ? "/report" : `${runPath(id)}/report`;
  const query = useQuery({
    queryKey: ["certificate", path],
    // A frame cannot send the token, so it is given what was fetched. Its links work only in our origin; no script runs.
    queryFn: async () => URL.createObjectURL(await (await request(path)).blob()),
    gcTime: 0,
  });
  const url = query.data;
  useEffect(() => () => URL.revokeObjectURL(url ?? ""), [url]);

  const actions = (
    <>
      <Link href={id === undefined ? "/ledger" : runPath(id)} className="button">
        {id === undefined ? "The ledger" : "The run"}
      </Link>
      {url && (
        <a className="button primary" href={url} download={`certificate-${id ?? "store"}.html`}>
          <Download />
          Download
        </a>
      )}
    </>
  );
  return (
    <Page title="Certificate" about="One file, which can be read and printed without cbc." aside={actions}>
      <Loaded query={query}>
        {(source) => (
          <iframe className="card certificate" title="The certificate" sandbox="allow-same-origin" src={source} />
        )}
      </Loaded>
    </Page>
  );
}
