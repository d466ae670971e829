// Who may do what on a shared server.

/** Each may do all that those before it may. */
export const ROLES = ["viewer", "submitter", "approver"] as const;
export type Role = (typeof ROLES)[number];

export function allows(role: Role, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}
