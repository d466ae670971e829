// Who may do what on a shared server.
import { z } from "zod";

/** Each may do all that those before it may. */
export const ROLES = ["viewer", "submitter", "approver"] as const;
export const Role = z.enum(ROLES);
export type Role = z.infer<typeof Role>;

export function allows(role: Role, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}
