import { expect, onTestFinished, test, vi } from "vitest";
import { Allowance } from "../../src/server/rate.js";
import { staffedProject, startServer } from "../support/server.js";

test("an allowance is each key's own, comes back with time, and never beyond its burst", () => {
  const allowance = new Allowance(2, 1);
  const thrice = (key, nowMs) => [1, 2, 3].map(() => allowance.spend(key, nowMs));
  expect(thrice("a", 0)).toEqual([true, true, false]);
  expect(thrice("b", 0)).toEqual([true, true, false]);
  expect(thrice("a", 1000)).toEqual([true, false, false]);
  expect(thrice("a", 60_000)).toEqual([true, true, false]);
});

test("wrong tokens are slowed down, and whoever is at work goes on", async () => {
  const server = await startServer(staffedProject(), { work: false });
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => {
    clock.mockRestore();
    return server.stop();
  });
  const guess = async () => {
    const response = await server.call("/runs", { headers: { authorization: "Bearer wrong" } });
    await response.text();
    return [response.status, response.headers.get("retry-after")];
  };
  expect((await server.get("/runs")).status).toBe(200);
  for (let count = 1; count < 300; count++) expect(await guess()).toEqual([401, null]);
  expect(await guess()).toEqual([429, "1"]);
  expect((await server.get("/runs")).status).toBe(200);
  clock.mockReturnValue(1000);
  expect(await guess()).toEqual([401, null]);
});
