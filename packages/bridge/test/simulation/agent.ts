import { create } from "@bufbuild/protobuf";
import { AskRequestSchema } from "@compa/proto/ask";

const RETRY_MS = 200;
const PATIENCE_MS = 3000;

/** One question of an agent, which calls again with the same key until it has the outcome or gives up. */
export class Asking {
  done = false;
  #scene;
  #input;
  #call;

  constructor(scene, { key, workspace, command, timeoutSeconds }) {
    this.#scene = scene;
    this.key = key;
    const action = { kind: { case: "shell", value: { command, cwd: workspace } } };
    this.#input = create(AskRequestSchema, { key, workspace, action, timeoutSeconds });
    this.#dial();
  }

  giveUp() {
    this.done = true;
    this.#call.abort();
  }

  /** The call breaks, and the bridge may or may not notice. */
  reconnect(noticed) {
    if (noticed) this.#call.abort();
    this.#dial();
  }

  #dial() {
    if (this.done) return;
    const { world } = this.#scene;
    const call = new AbortController();
    this.#call = call;
    const again = () => this.#call === call && this.#dial();
    const silence = world.after(PATIENCE_MS, again);
    world.send(async () => {
      const { bridge, ledger } = this.#scene;
      const retry = () => world.after(RETRY_MS, again);
      if (!bridge.alive) return retry();
      this.#scene.onCrash.push(retry);
      try {
        for await (const { event } of bridge.ask(this.#input, call)) {
          if (!bridge.alive) return;
          if (event.case === "accepted") {
            world.cancel(silence);
            ledger.accepted(this.key, event.value.requestId);
          } else {
            ledger.toldAgent(this.key, event.value);
            if (!world.strikes(12)) this.done = true;
          }
        }
      } catch {}
      retry();
    });
  }
}
