// Tells whether the window is still there. A remote extension host lives on for hours after a reload or a lost connection.
import * as vscode from "vscode";
import { within } from "./timing";

/** A window that takes longer to answer counts as gone, until it does answer. */
const patienceMs = 4000;

/** Resolves when the window has handled all that was sent before, and its events from before have arrived. */
export async function roundTrip(): Promise<void> {
  await vscode.commands.executeCommand("noop");
}

export class Presence {
  private present = true;

  constructor(private readonly report: (present: boolean) => Promise<void>) {}

  /** Whether the window answers. Each change of the answer is reported first. */
  async check(): Promise<boolean> {
    if (!this.present) return false;
    const answer = roundTrip().then(() => true);
    if (await within(patienceMs, answer)) return true;
    this.present = false;
    await this.report(false);
    void answer.then(() => {
      this.present = true;
      return this.report(true);
    });
    return false;
  }
}
