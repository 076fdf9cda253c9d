import type { OwnerClient } from "@compa/client/node";
import type { Status } from "@compa/proto/request";
import { type Asking, askAndWait, replyText } from "../asking.ts";
import { type Context, EXIT } from "../context.ts";
import { ensureBridge } from "../owner.ts";
import { errorText } from "../terminal/errors.ts";
import { pairedText, showLive } from "../terminal/live.ts";
import { printOffer } from "../terminal/still-offer.ts";
import { oneLine } from "../terminal/text.ts";

const WORKSPACE = "/demo/shop";
const TIMEOUT_SECONDS = 600;

const PRICE_DIFF = [
  " export function total(items, discount) {",
  "   const sum = items.reduce((all, item) => all + item.price, 0);",
  "-  return sum * (1 - discount);",
  "+  return Math.round(sum * (1 - discount) * 100) / 100;",
  " }",
];

const PLAN = `# Keep prices in whole cents

1. Add a \`price_cents\` column and fill it from \`price\`.
2. Switch the cart and the invoices over to it.
3. Drop \`price\` once **all** tests pass.`;

const QUESTION = {
  header: "Rounding",
  text: "How should half a cent be rounded?",
  choices: [
    { label: "Up", description: "As the till does today" },
    { label: "To even", description: "No bias over many orders" },
  ],
};

const STEPS: (Pick<Asking, "action" | "reason"> & { about: string })[] = [
  {
    about: "A command",
    reason: "Run the tests to see why the total is wrong",
    action: { kind: { case: "shell", value: { command: "npm test -- price", cwd: WORKSPACE } } },
  },
  {
    about: "An edit",
    reason: "Round the total to whole cents",
    action: {
      kind: {
        case: "edit",
        value: { path: `${WORKSPACE}/src/price.js`, hunks: [{ oldStart: 12, newStart: 12, lines: PRICE_DIFF }] },
      },
    },
  },
  { about: "A question", action: { kind: { case: "question", value: { items: [QUESTION] } } } },
  { about: "A plan", action: { kind: { case: "plan", value: { markdown: PLAN } } } },
];

async function pairFirst(context: Context, client: OwnerClient): Promise<void> {
  if ((await client.devices.listDevices({})).devices.length > 0) return;
  if (context.interactive) {
    const notes = ["The demo starts once a phone is paired."];
    const device = await showLive(client, { offer: {}, withInbox: false, notes, leave: "go on without one" });
    if (device) console.log(pairedText(device));
  } else await printOffer(client, {}).catch((error: unknown) => console.error(errorText(error)));
}

function answerText(status: Status): string {
  const { by, optionId, text } = status.answer ?? {};
  return oneLine(`${by?.name} answered: ${replyText(status) || `${optionId}${text && ` (${text})`}`}`);
}

export async function demo(context: Context): Promise<void> {
  await pairFirst(context, await ensureBridge(context));
  console.log(
    'These requests are scripted, and answering them runs nothing.\nAnswer on your phone, in "compa open" or with "compa answer".',
  );
  for (const [index, { about, ...step }] of STEPS.entries()) {
    const asking = { ...step, workspace: WORKSPACE, demo: true, timeoutSeconds: TIMEOUT_SECONDS };
    const status = await askAndWait(context.home, asking, (id) => {
      console.log(`\n${index + 1} of ${STEPS.length}. ${about} is waiting (${id}).`);
    });
    if (!status?.answer) {
      console.error('No answer came. If no card appeared, run "compa doctor".');
      process.exitCode = EXIT.noAnswer;
      return;
    }
    console.log(answerText(status));
  }
  console.log('\nThat was the demo. For the real thing, run "compa connect".');
}
