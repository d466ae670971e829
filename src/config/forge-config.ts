import { z } from "zod";
import { FORGE_KINDS, MERGE_METHODS } from "../core/forge/destination.js";
import { choice, filled, flag, positive, webAddress } from "./fields.js";
import { STORE_VARIABLES } from "./store-config.js";

export const TOKEN_VARIABLE = "CBC_FORGE_TOKEN";
export const APP_ID_VARIABLE = "CBC_FORGE_APP_ID";
export const APP_KEY_VARIABLE = "CBC_FORGE_APP_PRIVATE_KEY";

/** The name of a variable that an agent or a check may see. */
export const passedVariable: z.ZodType<string> = filled
  .refine((name) => name !== TOKEN_VARIABLE && name !== APP_KEY_VARIABLE, {
    error: "the forge's token is for delivery alone",
    params: { hint: "If the project needs a token, give it another one, under another name." },
  })
  .refine((name) => !STORE_VARIABLES.includes(name), {
    error: "the store's URL is for cbc alone",
    params: { hint: "If the project needs a database, give it another one, under another name." },
  });

/** The one forge that the operator's token is sent to. */
export const ForgeConfig = z
  .strictObject({
    kind: choice(FORGE_KINDS).default("github"),
    url: webAddress
      .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), {
        error: "it holds a login",
        params: { hint: "Leave that out, and set CBC_FORGE_TOKEN." },
      })
      .transform((url) => url.replace(/(?<!\/)\/+$/, ""))
      .default("https://github.com"),
    remote: filled.default("origin"),
    branch: filled.optional(),
    merge_method: choice(MERGE_METHODS).default("squash"),
    merge_without_isolation: flag.default(false),
    poll_seconds: positive.default(30),
    follow_hours: positive.default(168),
  })
  .refine(({ kind, url }) => kind === "github" || url !== "https://github.com", {
    error: "a Gitea or a GitLab needs its address",
    params: { hint: "Set forge.url, as in https://gitlab.com." },
  });
export type ForgeConfig = z.infer<typeof ForgeConfig>;
