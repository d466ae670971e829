// The rules under which `sandbox-exec` runs a command. Of two rules that match, the later one holds.
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { unique } from "../../../core/collections.js";
import { memoised } from "../../../core/memoised.js";
import { realPath } from "../../files.js";
import { simpleCommands } from "../shell.js";
import { type Mount, ordered, SYSTEM_FOLDERS } from "./mounts.js";

/** With no network, a command may still reach the servers that it starts. Those that are up already are closed to it. */
export type NetworkAccess = "open" | { closedPorts: readonly number[] | "all" };

const WRITABLE_DEVICES = ["null", "zero", "tty", "ptmx", "dtracehelper", "stdout", "stderr"];
const TERMINALS = '(regex #"^/dev/ttys")';

export function seatbeltProfile(mounts: readonly Mount[], network: NetworkAccess): string {
  // Seatbelt compares the path as the disk has it: with no link in it, and in the disk's own letter case.
  const real = ordered(mounts.map((mount) => ({ ...mount, at: realPath(mount.at) })));
  return [
    systemRules(network === "open" ? network : "closed"),
    '(deny file-read* file-write* (subpath "/"))',
    '(allow file-read* (literal "/") (subpath "/dev"))',
    ...SYSTEM_FOLDERS.darwin.map((folder) => `(allow file-read* ${below(folder)})`),
    // The users' own files can be reached here too.
    '(deny file-read* (subpath "/System/Volumes/Data"))',
    `(allow file-write* ${WRITABLE_DEVICES.map((name) => `(literal "/dev/${name}")`).join(" ")} (subpath "/dev/fd"))`,
    // It may use the terminals that it opens. On the user's, it could read what they type.
    `(deny file-read* file-write* ${TERMINALS})`,
    `(allow file-read* file-write* (require-all ${TERMINALS} (extension "com.apple.sandbox.pty")))`,
    // `(deny default)` leaves this open, and with it the variables of the user's other processes.
    "(deny process-info-pidinfo)",
    "(allow process-info-pidinfo (target same-sandbox))",
    ...real.flatMap(mountRules),
    // To follow a path, a program must look at each folder and link on the way.
    "(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))",
    "(allow system-socket (socket-domain AF_UNIX))",
    ...networkRules(network),
  ].join("\n");
}

/**
 * The library's list of the system services, devices and kernel values that programs need. Its rules for files are not
 * used: they take a path with `[` or `*` for a pattern, and depend on our working folder.
 */
const systemRules = memoised((network: "open" | "closed"): string => {
  const command = wrapCommandWithSandboxMacOS({
    command: "true",
    binShell: "/bin/sh",
    needsNetworkRestriction: true,
    readConfig: undefined,
    writeConfig: undefined,
    allowPty: true,
    // This allows the service that checks certificates.
    enableWeakerNetworkIsolation: network === "open",
  });
  const profile = simpleCommands(command)[0]?.words.find((word) => word.startsWith("(version 1)"));
  if (!profile) throw new Error("the sandbox runtime gave no profile");
  return profile;
});

function mountRules(mount: Mount): string[] {
  const place = below(mount.at);
  switch (mount.kind) {
    case "blank":
      return [`(deny file-read* file-write* ${place})`];
    case "read":
    case "overlay":
      return [`(allow file-read* ${place})`, `(deny file-write* ${place})`];
    case "write":
      return [
        `(allow file-read* file-write* ${place})`,
        // Moving the folder would take what is read-only in it out from under its rule.
        `(deny file-write-unlink (literal ${JSON.stringify(mount.at)}))`,
        `(allow network-bind network-inbound (local unix-socket ${place}))`,
        `(allow network-outbound (remote unix-socket ${place}))`,
      ];
  }
}

function networkRules(network: NetworkAccess): string[] {
  const listening = '(allow network-bind network-inbound (local ip "*:*"))';
  if (network === "open")
    return [
      listening,
      '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
      '(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))',
    ];
  if (network.closedPorts === "all") return [];
  return [
    listening,
    '(allow network-outbound (remote ip "localhost:*"))',
    ...network.closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
}

/** From `netstat -an`. One that lists no TCP socket at all may have been kept from seeing them. */
export function listeningPortsIn(lines: readonly string[]): number[] | "all" {
  const sockets = lines.filter((line) => line.startsWith("tcp"));
  const ports = sockets.flatMap((line) => /[.:](\d+)\s+\S+\s+LISTEN\b/.exec(line)?.[1] ?? []);
  return sockets.length > 0 ? unique(ports.map(Number)) : "all";
}

function below(path: string): string {
  return `(subpath ${JSON.stringify(path)})`;
}
