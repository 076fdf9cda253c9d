import { equal } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { pair, parseOffer, type Runtime } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { type Asker, asCommand, asHook, asScript } from "./askers.ts";
import { Computer } from "./computer.ts";
import { type Account, Ledger } from "./ledger.ts";
import { Phone } from "./phone.ts";
import { until, upTo } from "./waiting.ts";

const PAUSE_MS = 500;
/** A process costs a hundred times what a call does. */
const SHARE_OF_COMMANDS = 0.03;
/** A deletion has a checkpoint made between its answer and its asker. */
const SHARE_OF_DELETIONS = 0.05;

/** A computer, the agents that keep asking on it, and the phones that race to answer them. */
export class Scene {
  readonly computer: Computer;
  readonly ledger = new Ledger();
  phones: Phone[] = [];
  #asking = false;
  #loops: Promise<void>[] = [];

  constructor(compa: string) {
    this.computer = new Computer(compa);
  }

  async begin(host?: string): Promise<void> {
    await this.computer.start();
    await this.pairPhones(host);
    await this.resume();
  }

  async newPhone(name: string, host = "127.0.0.1", runtime: Runtime = nodeRuntime): Promise<Phone> {
    const { url } = await this.computer.call<{ url: string }>("DeviceService/CreateOffer", { host });
    const phone = new Phone(name, await pair(parseOffer(url), name, runtime), runtime, this.ledger);
    await phone.online();
    return phone;
  }

  async pairPhones(host?: string): Promise<void> {
    for (const phone of this.phones) phone.close();
    this.phones = [await this.newPhone("Pixel", host), await this.newPhone("iPhone", host)];
  }

  setAnswering(answering: boolean): void {
    for (const phone of this.phones) phone.answering = answering;
  }

  /** As when their people open the app, which spares the wait for its next try. */
  wakePhones(): void {
    for (const phone of this.phones) phone.connection.wake();
  }

  ask(asker: Asker, verb?: string): { account: Account; done: Promise<void> } {
    const account = this.ledger.open(verb);
    return { account, done: asker(this.computer, account).then((answer) => this.ledger.close(account, answer)) };
  }

  /** Stops the answering, and leaves a request on every phone. */
  async leavePending(asker: Asker = asScript): Promise<Account> {
    this.setAnswering(false);
    const { account } = this.ask(asker);
    const shown = ({ cards }: Phone): boolean =>
      cards.some(({ action }) => action.kind.case === "shell" && action.kind.value.command === account.command);
    await until("every phone showed a new card", () => account.accepted && this.phones.every(shown));
    return account;
  }

  async resume(): Promise<void> {
    this.#asking = true;
    this.#loops = [asHook, asHook, asScript].map((asker) => this.#keepAsking(asker));
    await this.flows();
  }

  /** Resolves once so many more askers have had their answers. */
  async flows(count = 3): Promise<void> {
    const wanted = this.ledger.answers + count;
    await until(`${count} more requests were answered`, () => this.ledger.answers >= wanted);
  }

  /** The chain verifies, and agrees with what every asker and phone has seen so far. */
  async audit(): Promise<void> {
    const closed = this.ledger.closed();
    const [verdict, log] = [await this.computer.run("log", "verify"), await this.computer.run("log", "--json")];
    equal(verdict.code, 0, `The audit chain does not verify: ${verdict.stderr}`);
    equal(log.code, 0, `The audit cannot be read: ${log.stderr}`);
    this.ledger.check(closed, JSON.parse(log.stdout));
  }

  /** Stops the asking. Every asker must get its answer, and every phone must end with an empty inbox. */
  async settle(): Promise<void> {
    this.#asking = false;
    const { ledger, phones } = this;
    const commands = (): string[] => ledger.waiting.map(({ command }) => command);
    await until(
      () => `these had ended: ${commands()}`,
      () => ledger.waiting.length === 0,
    );
    await Promise.all(this.#loops);
    await until("every inbox was empty", async () => {
      const { pending } = await this.computer.call<{ pending?: number }>("BridgeService/GetStatus");
      return !pending && phones.every(({ cards }) => cards.length === 0);
    });
    await this.audit();
  }

  async #keepAsking(usual: Asker): Promise<void> {
    while (this.#asking) {
      const asker = Math.random() < SHARE_OF_COMMANDS ? asCommand : usual;
      await this.ask(asker, Math.random() < SHARE_OF_DELETIONS ? "rm -r" : "echo").done;
      await sleep(upTo(PAUSE_MS));
    }
  }
}
