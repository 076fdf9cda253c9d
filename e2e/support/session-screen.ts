// The session screens, as a person uses them on a phone-sized page. `phone` comes from phone.ts.

const timeline = (phone) => phone.page.getByRole("region", { name: "Timeline", exact: true });

/** Opens the newest session, from any screen. It waits for there to be one. */
export async function openSession(phone) {
  const { page } = phone;
  const list = page.getByRole("region", { name: "Sessions by workspace" });
  const [sessions, back] = [phone.button("Sessions"), phone.button("Back")];
  await list.or(sessions).or(back).first().waitFor();
  if (await sessions.isVisible()) await sessions.click();
  else if (!(await list.isVisible())) await page.goto(new URL("/?screen=sessions", page.url()).href);
  await list
    .getByRole("button", { name: /^(?!Tools for )/ })
    .first()
    .click();
  await timeline(phone).waitFor();
}

/** Waits for a string or a pattern among the newest items of the open session. A tool's output is folded away. */
export function timelineShows(phone, text, timeout = 30_000) {
  return timeline(phone).getByText(text).first().waitFor({ timeout });
}

/** Resolves once the button is pressed. The item then says "Queued until the turn ends" or "Delivered". */
export async function sendFollowUp(phone, text) {
  await phone.page.getByRole("textbox", { name: "Message for the agent" }).fill(text);
  await phone.button("Send").click();
}

/** Waits until the turn can be interrupted, and interrupts it. */
export function interrupt(phone) {
  return phone.button("Interrupt").click();
}
