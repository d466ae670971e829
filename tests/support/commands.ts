import { programOf } from "../../src/cli/program.js";

function below(command, path) {
  return command.commands.flatMap((inner) => {
    const own = `${path} ${inner.name()}`;
    const isVisible = command.createHelp().visibleCommands(command).includes(inner);
    return [{ path: own, command: inner, isVisible }, ...below(inner, own)];
  });
}

/** Every command, such as `cbc ledger verify`, in the order of --help. */
export const allCommands = () => below(programOf(), "cbc");
