import { useMutation, useQuery } from "@tanstack/react-query";
import { FlaskConical, LayoutGrid, LoaderCircle, MousePointerClick } from "lucide-react";
import type { ReactNode } from "react";
import type { AutonomyMap } from "../../../src/core/map/autonomy-map.js";
import { get, original, post, withQuery } from "../api/client.js";
import { queryClient, useChoices, useMay } from "../api/queries.js";
import { NoRepository, repositoryChoices } from "../controls/new-task.js";
import { FilePanel } from "../map/file-panel.js";
import { FileTable } from "../map/file-table.js";
import { Treemap } from "../map/treemap.js";
import { useAddress } from "../parts/address.js";
import { Badge, ZONES } from "../parts/badges.js";
import { type Choice, Options, SearchBox } from "../parts/fields.js";
import { Card, Page } from "../parts/layout.js";
import { Empty, Failure, Loaded, Notice } from "../parts/states.js";
import { advice } from "../text/advice.js";

const TITLE = "Autonomy map";

export function MapPage(): ReactNode {
  const query = useChoices();
  // A project that the server has only the address of has no files there to map.
  const folders = query.data ? repositoryChoices(query.data).filter(([path]) => path.startsWith("/")) : [];
  if (folders.length > 0) return <RepositoryMap choices={folders} />;
  return (
    <Page title={TITLE}>
      <Loaded query={query}>{() => <NoRepository />}</Loaded>
    </Page>
  );
}

function RepositoryMap({ choices }: { choices: readonly Choice[] }): ReactNode {
  const { param, change } = useAddress();
  const repository = param("repository") || (choices[0]?.[0] ?? "");
  const query = useQuery({
    queryKey: ["map", repository],
    queryFn: () => get<AutonomyMap>(withQuery("/map", { repository: original(repository) })),
    staleTime: 0,
    refetchOnWindowFocus: false,
  });
  const scan = useMutation({ mutationFn: () => post<AutonomyMap>("/map", { repository }) });
  // Given to the call, it is dropped when the page is left, as by a sign-out.
  const measure = (): void =>
    scan.mutate(undefined, { onSuccess: (map) => queryClient.setQueryData(["map", repository], map) });
  const mayScan = useMay("submitter");
  const actions = (
    <>
      <select
        aria-label="Repository"
        value={repository}
        onChange={({ target }) => change({ repository: target.value, file: null })}
      >
        <Options choices={choices} />
      </select>
      {mayScan && (
        <button type="button" disabled={scan.isPending} onClick={measure}>
          {scan.isPending ? <LoaderCircle className="spin" /> : <FlaskConical />}
          Measure coverage
        </button>
      )}
    </>
  );
  return (
    <Page title={TITLE} about="Where an agent may act alone, by complexity, coverage and churn." aside={actions}>
      {scan.error && <Failure error={scan.error} />}
      <Loaded query={query}>{(map) => <Files map={map} repository={repository} />}</Loaded>
    </Page>
  );
}

function Files({ map, repository }: { map: AutonomyMap; repository: string }): ReactNode {
  const { param } = useAddress();
  if (map.files.length === 0) return <Empty icon={LayoutGrid} title="This repository has no source file to map" />;
  const files = map.files.filter(({ path }) => path.toLowerCase().includes(param("q").toLowerCase()));
  const chosen = map.files.find(({ path }) => path === param("file"));
  const legend = (
    <div className="cluster">
      {(["RED", "YELLOW", "GREEN"] as const).map((zone) => (
        <Badge key={zone} look={[ZONES[zone][0], ZONES[zone][1], `${map.zones[zone]} ${zone}`]} />
      ))}
    </div>
  );
  return (
    <div className="stack map-frame">
      {map.not_measured.length > 0 && (
        <Notice tone="plain" title="Not measured.">
          {advice(map.not_measured.join(" "))}
        </Notice>
      )}
      <div className="with-aside map">
        <div className="stack">
          <Card title="Sized by lines" aside={legend}>
            <Treemap files={files} />
          </Card>
          <Card title="Files" aside={<SearchBox label="Filter by path" />}>
            <FileTable files={files} />
          </Card>
        </div>
        {chosen ? (
          <FilePanel key={chosen.path} file={chosen} repository={repository} map={map} />
        ) : (
          <div className="card">
            <Empty icon={MousePointerClick} title="Choose a file">
              See why it is in its zone, and propose a change to one of its functions.
            </Empty>
          </div>
        )}
      </div>
    </div>
  );
}
