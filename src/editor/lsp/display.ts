// Keeps what the editor shows in step with the ledger and with the person's files.
import { setTimeout as sleep } from "node:timers/promises";
import { type CodeLens, type Connection, Range } from "vscode-languageserver";
import { unique } from "../../core/collections.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { firstLine } from "../../core/text.js";
import { type AutonomyMap, type LedgerEvent, type Options, scan } from "../../index.js";
import { type ChangedLine, filesDiffering, firstChangedLines } from "../../library/session/working-files.js";
import { errorText } from "../error-text.js";
import { Buffers } from "./buffers.js";
import { badgesOf, diagnosticsOf, type Judgement } from "./marks.js";
import type { EditorProject } from "./project.js";
import type { Badge, Notifications } from "./protocol.js";
import { runTree } from "./run-tree.js";

const SETTLE_MS = 200;

export class Display {
  private readonly connection: Connection;
  private readonly project: EditorProject;
  private readonly options: Options;
  private readonly refreshLenses: () => void;
  private readonly buffers: Buffers;
  private unsaved: string[] = [];
  private judged: RunState | undefined;
  private changed: Promise<ChangedLine[]> | undefined;
  private judgement: Judgement | null = null;
  private map: Promise<AutonomyMap | null> | undefined;
  private badges: Badge[] = [];
  private diagnosed: string[] = [];
  private placing = Promise.resolve();
  private isPlacingDue = false;

  constructor(connection: Connection, project: EditorProject, options: Options, refreshLenses: () => void) {
    this.connection = connection;
    this.project = project;
    this.buffers = new Buffers(project.root);
    this.options = options;
    this.refreshLenses = refreshLenses;
  }

  /** The latest run that has a verdict on a change. */
  get runId(): string | undefined {
    return this.judged?.runId;
  }

  showRuns(histories: readonly LedgerEvent[][]): void {
    this.notify("cbc/runs", { runs: histories.map((events) => runTree(events, this.project.uriOf)) });
    const judged = histories
      .map(fold)
      .find(({ attempts }) => attempts.at(-1)?.candidate && attempts.at(-1)?.verification);
    const isNew = judged?.runId !== this.runId || commitOf(judged) !== commitOf(this.judged);
    this.judged = judged;
    if (!isNew) return;
    this.changed = undefined;
    this.filesChanged();
  }

  /** A burst of changes costs one look at the files. */
  filesChanged(): void {
    if (this.isPlacingDue) return;
    this.isPlacingDue = true;
    this.placing = this.placing.then(async () => {
      await sleep(SETTLE_MS);
      this.isPlacingDue = false;
      this.judgement = await this.placed().catch((error: unknown) => this.logged(error));
      this.showMarks();
    });
  }

  /** With null, the file was saved or closed. */
  textChanged(uri: string, text: string | null): void {
    const path = this.project.pathOf(uri);
    if (path === null) return;
    this.buffers.set(path, text);
    if (!this.buffers.unsaved().includes(path)) this.filesChanged();
    else if (!this.unsaved.includes(path)) this.showMarks();
  }

  showMap(map: AutonomyMap): void {
    this.map = Promise.resolve(map);
    this.refreshLenses();
  }

  /** The file's verdict and its zone. The first call maps the project, and runs none of its code. */
  async lensesFor(uri: string): Promise<CodeLens[]> {
    const { root, pathOf } = this.project;
    const path = pathOf(uri);
    if (path === null) return [];
    this.map ??= scan({ ...this.options, repository: root, coverage: false }).catch((error: unknown) =>
      this.logged(error),
    );
    const file = (await this.map)?.files.find((mapped) => mapped.path === path);
    const badge = this.badges.find((own) => pathOf(own.uri) === path);
    const commands = [
      badge && { title: firstLine(badge.title, 64), command: "cbc.verify" },
      file && { title: `${file.zone} zone${file.protected ? ", protected" : ""}: ${file.rule}`, command: "cbc.scan" },
    ];
    return commands.flatMap((command) => (command ? [{ range: Range.create(0, 0, 0, 0), command }] : []));
  }

  private async placed(): Promise<Judgement | null> {
    const { judged } = this;
    const { candidate, verification } = judged?.attempts.at(-1) ?? {};
    if (!judged || !candidate || !verification) return null;
    this.changed ??= firstChangedLines(judged.contract, candidate, this.options);
    const changed = await this.changed;
    const differing = await filesDiffering(this.project.root, candidate.commit, this.options);
    return { changed, differing, isOwn: judged.contract.advisory, verification };
  }

  private showMarks(): void {
    const { uriOf } = this.project;
    this.unsaved = this.buffers.unsaved();
    const now = this.judgement && { ...this.judgement, differing: [...this.judgement.differing, ...this.unsaved] };
    const diagnostics = now && diagnosticsOf(now);
    const paths = [...(diagnostics?.keys() ?? [])];
    for (const path of unique([...this.diagnosed, ...paths]))
      void this.connection.sendDiagnostics({ uri: uriOf(path), diagnostics: diagnostics?.get(path) ?? [] });
    this.diagnosed = paths;
    this.badges = now ? badgesOf(now, uriOf) : [];
    this.notify("cbc/badges", { badges: this.badges });
    this.refreshLenses();
  }

  private notify<M extends keyof Notifications>(method: M, params: Notifications[M]): void {
    void this.connection.sendNotification(method, params);
  }

  private logged(error: unknown): null {
    this.connection.console.error(errorText(error));
    return null;
  }
}

function commitOf(run: RunState | undefined): string | undefined {
  return run?.attempts.at(-1)?.candidate?.commit;
}
