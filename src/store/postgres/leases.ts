// A lease is sent as the time that it has left, and only the database's clock counts that down. So each machine sees
// `expires_at` by its own clock, and no two clocks need agree.
import type { Lease, Store } from "../../core/ports/store.js";
import type { Sql } from "./connection.js";

const EXPIRY = "clock_timestamp() + $4 * interval '1 millisecond'";
const RENEWED = `(token, holder, expires_at) = ($2, $3, ${EXPIRY})`;

function valuesOf({ task_id, token, holder, expires_at }: Lease): unknown[] {
  return [task_id, token, holder, Date.parse(expires_at) - Date.now()];
}

export async function grant(sql: Sql, lease: Lease): Promise<void> {
  await sql(
    `INSERT INTO cbc_leases VALUES ($1, $2, $3, ${EXPIRY}) ON CONFLICT (task_id) DO UPDATE SET ${RENEWED}`,
    ...valuesOf(lease),
  );
}

export function leaseQueries(sql: Sql): Pick<Store, "claim" | "release" | "leases"> {
  // Both accept the lease's own token, so a claim whose answer was lost succeeds when it is sent again.
  const takeFree = (lease: Lease): Promise<unknown[]> =>
    sql(
      `INSERT INTO cbc_leases SELECT $1::text, $2, $3, ${EXPIRY}
       WHERE NOT EXISTS (SELECT FROM cbc_runs WHERE task_id = $1 AND latest AND at_origin)
       ON CONFLICT (task_id) DO UPDATE SET ${RENEWED} WHERE cbc_leases.token = $2 RETURNING 1`,
      ...valuesOf(lease),
    );
  const replace = (lease: Lease, old: string): Promise<unknown[]> =>
    sql(
      `UPDATE cbc_leases SET ${RENEWED} WHERE task_id = $1 AND token IN ($2, $5) RETURNING 1`,
      ...valuesOf(lease),
      old,
    );

  return {
    claim: async (lease, replacing) =>
      (await (replacing === undefined ? takeFree(lease) : replace(lease, replacing))).length > 0,

    async release({ task_id, token }) {
      await sql("DELETE FROM cbc_leases WHERE task_id = $1 AND token = $2", task_id, token);
    },

    async leases() {
      const rows = await sql<Omit<Lease, "expires_at"> & { left_ms: number }>(
        `SELECT task_id, token, holder, extract(epoch FROM expires_at - clock_timestamp())::float8 * 1000 AS left_ms
         FROM cbc_leases`,
      );
      return rows.map(({ left_ms, ...lease }) => ({
        ...lease,
        expires_at: new Date(Date.now() + left_ms).toISOString(),
      }));
    },
  };
}
