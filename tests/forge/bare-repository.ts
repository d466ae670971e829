// What the stand-ins for GitHub and GitLab share. The commits are in a real bare repository.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const REFUSES_MAIN = `#!/bin/sh
[ "$1" != refs/heads/main ] || [ "$REMOTE_USER" = colleague ] || { echo "Protected branch update failed"; exit 1; }
`;

export class BareRepository {
  required = [];
  all = [];
  issues = new Map();

  constructor(root, url, owner, repo) {
    Object.assign(this, { owner, repo, url, folder: join(root, owner, `${repo}.git`) });
    execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", this.folder]);
  }

  git(...args) {
    const identity = ["-c", "user.name=Forge", "-c", "user.email=forge@example.invalid"];
    return execFileSync("git", ["--git-dir", this.folder, ...identity, ...args], {
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  mergedTree({ head }) {
    try {
      return this.git("merge-tree", "--write-tree", "main", head);
    } catch {
      return null;
    }
  }

  squash(pull, message) {
    pull.mergeCommit = this.git("commit-tree", this.mergedTree(pull), "-p", "main", "-m", message);
    this.git("update-ref", "refs/heads/main", pull.mergeCommit);
    pull.state = "merged";
    for (const [, number] of `${pull.body}\n${message}`.matchAll(/(?:closes|fixes) #(\d+)/gi))
      if (this.issues.has(Number(number))) this.issues.get(Number(number)).isOpen = false;
  }

  // What a test may do, as with Gitea.

  addressFor(login) {
    return `${this.url.replace("//", `//${login}:password@`)}/${this.owner}/${this.repo}.git`;
  }

  async protect(required) {
    this.required = required;
    writeFileSync(join(this.folder, "hooks/update"), REFUSES_MAIN, { mode: 0o755 });
  }

  async pulls() {
    return this.all.map(({ number, state, head, branch, title, body }) => ({
      number,
      state,
      head,
      branch,
      title,
      body,
    }));
  }

  async openIssue(title, body) {
    const number = 101 + this.issues.size;
    this.issues.set(number, { title, body, isOpen: true });
    return number;
  }
}
