import { z } from "zod";

/** It is recursive, so a generated document must be told about this one instance. */
export const AnyJson = z.json();
