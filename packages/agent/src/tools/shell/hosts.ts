// Asks the person about the hosts that one command dials.
import type { Running } from "../tool.ts";

const MAX_QUESTIONS = 10;
const MAX_NAMED = 10;
const COMMAND_LENGTH = 200;

export class Hosts {
  readonly #command: string;
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #refused = new Set<string>();
  #running: Running | undefined;
  #waiting = 0;

  constructor(command: string, running: Running) {
    this.#command = command.length > COMMAND_LENGTH ? `${command.slice(0, COMMAND_LENGTH)}…` : command;
    this.#running = running;
  }

  get isAsking(): boolean {
    return this.#running !== undefined && this.#waiting > 0;
  }

  /** An answer holds for the rest of the command. */
  async admit(origin: string): Promise<boolean> {
    const mayAsk = !this.#answers.has(origin) && this.#answers.size < MAX_QUESTIONS;
    if (mayAsk && this.#running) this.#answers.set(origin, this.#ask(this.#running, origin));
    const isAllowed = (await this.#answers.get(origin)) ?? false;
    if (!isAllowed && this.#refused.size < MAX_NAMED) this.#refused.add(origin);
    return isAllowed;
  }

  /** A job outlives its call, and then has nobody to ask. */
  stopAsking(): void {
    this.#running = undefined;
  }

  /** What was refused since this was last called. */
  takeNotes(): string[] {
    const origins = [...this.#refused].join(", ");
    this.#refused.clear();
    return origins
      ? [`The sandbox did not let it reach ${origins}. The person can list a host under allowedHosts in codra.json.`]
      : [];
  }

  async #ask(running: Running, url: string): Promise<boolean> {
    const description = `This command wants to send and receive data there: ${this.#command}`;
    this.#waiting++;
    try {
      return await running.permit({ title: `Connect to ${url}`, kind: "fetch", rawInput: { url, description } });
    } catch {
      return false;
    } finally {
      this.#waiting--;
    }
  }
}
