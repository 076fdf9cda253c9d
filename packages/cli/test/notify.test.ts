import { expect, test } from "vitest";
import { startPushService } from "../../bridge/test/push-services.ts";
import { pairAs, runningComputer } from "./running.ts";

test("compa notify sets ntfy up with a random topic, ends in a test push, and keeps that topic for the phone", async () => {
  const [{ compa, json }, service] = await Promise.all([runningComputer(), startPushService()]);
  expect(await compa("notify", "test")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("compa notify ntfy"),
  });
  const { code, stdout } = await compa("notify", "ntfy", `${service.url}/`);
  expect([code, service.pushes]).toMatchObject([0, [{ text: "This is a test. Notifications work." }]]);
  const url = service.url + service.pushes[0].path;
  expect(stdout).toContain(url);

  await pairAs("Pixel 8", (await json("pair", "--host", "127.0.0.1")).url);
  await compa("notify", "quiet", "22-7:30");
  service.refuseNext(403);
  expect(await compa("notify", "ntfy")).toMatchObject({ code: 2, stderr: expect.stringContaining("(403)") });
  expect(await json("notify")).toMatchObject([{ name: "Pixel 8", channel: "ntfy", url, quietHours: "22:00-07:30" }]);

  const mistakes = [
    ["ntfy", "my-topic"],
    ["ntfy", `${service.url}/a b`],
    ["quiet", "25-7"],
    ["off", "--device", "nobody"],
  ];
  for (const failed of await Promise.all(mistakes.map((words) => compa("notify", ...words)))) {
    expect(failed).toMatchObject({ code: 2, stdout: "" });
  }
  await compa("notify", "off");
  expect(await json("notify")).toEqual([]);
});
