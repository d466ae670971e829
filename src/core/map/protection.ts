import { unique } from "../collections.js";
import type { Contract } from "../contract.js";
import { governsJudging, kindOf } from "../file-kind.js";
import { foldCase } from "../letter-case.js";
import { matcher } from "../paths.js";
import { listed } from "../text.js";
import { type Finding, finding } from "../verdict/finding.js";
import type { Rating } from "../verdict/zone.js";

const MIGRATION = /(^|\/)(migrations|db\/migrate|db\/migration|alembic\/versions)(\/|$)/;
const SECRET =
  /(^|\/)(\.env(\.(?!example|sample|template|dist)[\w.-]+)?|\.?secrets?\.(ya?ml|json|toml|env)|credentials\.json|id_(rsa|ed25519)|codeowners)$|^\.?secrets(\/|$)|\.(pem|key|p12|pfx|jks)$/;

/** Tests whether a change to a path must go to a person: one that the policy names, CI, cbc.yaml, a migration or a secret. */
export function protectedBy({
  protected_paths,
}: Pick<Contract["policy"], "protected_paths">): (path: string) => boolean {
  // `Docs` was meant for `docs/`, and on some file systems is that folder.
  const isListed = matcher(protected_paths.map(foldCase));
  const byDefault = (path: string): boolean =>
    [MIGRATION, SECRET].some((pattern) => pattern.test(foldCase(path))) && !["test", "docs"].includes(kindOf(path));
  return (path) => isListed(foldCase(path)) || governsJudging(path) || byDefault(path);
}

/** A sentence for each protected path that matches no file as it is written. */
export function unmatchedProtection(
  { protected_paths }: Pick<Contract["policy"], "protected_paths">,
  files: readonly string[],
): string[] {
  return unique(protected_paths)
    .filter((pattern) => !files.some(matcher([pattern])))
    .map((pattern) => {
      const meant = files.map(foldCase).findIndex(matcher([foldCase(pattern)]));
      return meant === -1
        ? `The protected path ${pattern} matches no file. Check its spelling in \`policy.protected_paths\`.`
        : `The protected path ${pattern} matches no file as it is written. It is taken to cover ${files[meant]}.`;
    });
}

/** Why no agent may start on a task, given the base's files and the ratings of its targets. */
export function holdsOn(contract: Contract, files: readonly string[], ratings: readonly Rating[]): Finding[] {
  const isProtected = protectedBy(contract.policy);
  // `src/**` merely permits a protected file, among others. `db/*.sql` aims at nothing else.
  const aimed = contract.allowed_files.filter((pattern) => {
    const matches = files.filter(matcher([pattern]));
    return isProtected(pattern) || (matches.length > 0 && matches.every(isProtected));
  });
  const held =
    aimed.length > 0 && !contract.allow_protected
      ? [
          finding("protected-target", `The task aims at a protected path: ${listed(aimed)}. Nothing was changed.`, {
            hint: "Pass --allow-protected to let it go ahead. The change will still wait for your approval.",
          }),
        ]
      : [];
  const refused = ratings
    .filter(({ zone }) => zone === "RED")
    .map(({ path, rule }) =>
      finding("red-zone", `${path} is RED (${rule}), so the edit is refused. Nothing was changed.`, {
        path,
        hint: "`cbc scan` says what would move it up a zone. Or edit it yourself, and run `cbc verify`.",
      }),
    );
  return [...refused, ...held];
}
