import { Component, type ReactNode } from "react";
import { Failure } from "../parts/states.js";

/** A page that cannot be drawn leaves the rest usable. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <Failure error={new Error(`this page cannot be shown: ${error.message}`)} retry={() => location.reload()} />;
  }
}
