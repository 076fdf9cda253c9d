import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { act, configure, render, screen, userEvent, waitFor } from "@testing-library/react-native";
import { notificationAsync } from "expo-haptics";
import { authenticateAsync, getEnrolledLevelAsync } from "expo-local-authentication";
import { setBadgeCountAsync } from "expo-notifications";
import { ExpoRoot } from "expo-router";
import { requireContext } from "expo-router/internal/testing";
import { AppState, type AppStateStatus } from "react-native";
import { type Bridge, startBridge } from "./bridge.ts";
import { tray } from "./fake-notifications.ts";

// Only native modules are replaced. The router, the screens, the tunnel and the bridge are real.
jest.mock(
  "react-native-safe-area-context",
  () => jest.requireActual("react-native-safe-area-context/jest/mock").default,
);
jest.mock("expo-linking", () => ({
  createURL: (path: string) => `codecompa://${path}`,
  addEventListener: () => ({ remove() {} }),
}));
const mockKeychain = new Map<string, string>();
const mockFile: Record<"written" | "comments", string[]> = { written: [], comments: [] };
const mockCamera: { onBarcodeScanned?(code: { data: string }): void } = {};

jest.mock("expo/fetch", () => jest.requireActual("./node-fetch.ts"));
jest.mock("expo-crypto", () => ({ getRandomValues: jest.requireActual("node:crypto").randomFillSync }));
jest.mock("expo-constants", () => ({
  ...jest.requireActual("expo-constants"),
  __esModule: true,
  default: { easConfig: { projectId: "project" } },
}));
jest.mock("expo-device", () => ({ deviceName: "Test phone" }));
jest.mock("expo-haptics", () => ({ NotificationFeedbackType: {}, notificationAsync: jest.fn(async () => {}) }));
jest.mock("expo-notifications", () => jest.requireActual("./fake-notifications.ts"));
jest.mock("expo-secure-store", () => ({
  getItem: (key: string) => mockKeychain.get(key) ?? null,
  async setItemAsync(key: string, value: string) {
    if (Buffer.byteLength(value) > 2048 || !/^[\w.-]+$/.test(key)) throw new Error("The secure store refuses that.");
    mockKeychain.set(key, value);
  },
  deleteItemAsync: async (key: string) => mockKeychain.delete(key),
}));
jest.mock("expo-network", () => ({
  getNetworkStateAsync: async () => ({ isConnected: true }),
  getIpAddressAsync: async () => "0.0.0.0",
  addNetworkStateListener: () => ({ remove() {} }),
}));
jest.mock("expo-local-authentication", () => ({
  SecurityLevel: { NONE: 0 },
  getEnrolledLevelAsync: jest.fn(async () => 3),
  authenticateAsync: jest.fn(async () => ({ success: true })),
}));
jest.mock("expo-file-system", () => ({
  Paths: {},
  File: class {
    exists = true;
    readonly written: string[];
    constructor(_folder: unknown, name: string) {
      this.written = name === "comments.json" ? mockFile.comments : mockFile.written;
    }
    textSync = () => this.written.at(-1) ?? "";
    write = (text: string) => this.written.push(text);
  },
}));
jest.mock("expo-image-picker", () => ({
  launchImageLibraryAsync: async () => ({ assets: [{ uri: "file:///a.heic" }] }),
}));
jest.mock("expo-image-manipulator", () => {
  const image = { width: 4000, height: 3000, saveAsync: async () => ({ base64: "/9j/4AAQ" }) };
  const context = { resize: (): object => context, renderAsync: async () => image };
  return { SaveFormat: {}, ImageManipulator: { manipulate: () => context } };
});
jest.mock("expo-camera", () => ({
  useCameraPermissions: () => [{ status: "granted", granted: true }],
  CameraView: (props: object) => void Object.assign(mockCamera, props),
}));
const mockWebView = {
  scripts: [] as string[],
  props: {} as { source?: { html: string }; onMessage?(event: { nativeEvent: { data: string } }): void },
};
jest.mock("react-native-webview", () => ({
  WebView(props: { ref: { current: unknown } }) {
    mockWebView.props = { ...mockWebView.props, ...props };
    props.ref.current = { injectJavaScript: (script: string) => mockWebView.scripts.push(script) };
  },
}));

const SLOWLY = { timeout: 15_000 };
let bridge: Bridge;

beforeAll(async () => {
  bridge = await startBridge();
});
afterAll(() => bridge.stop());

// The bridge is real, so the screen changes whenever its socket does: at no set time, and outside any act().
configure({ asyncUtilTimeout: SLOWLY.timeout });
beforeEach(() => void Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: false }));

/** The routes in app/. Expo's `renderRouter` would turn fake timers on, and the bridge lives in real time. */
function launch(location = "/"): void {
  render(<ExpoRoot context={requireContext(join(__dirname, "../app"))} location={location} />);
}

async function press(name: string | RegExp, role: "button" | "radio" | "switch" = "button"): Promise<void> {
  await userEvent.press(await screen.findByRole(role, { name, disabled: false }, SLOWLY));
}

async function offer(from = bridge): Promise<string> {
  return JSON.parse((await from.compa("pair", "--host", "127.0.0.1", "--json")).stdout).url;
}

test("pairs by scanning, answers from the inbox and from an open card, steers a session, and keeps the pairing until it unpairs", async () => {
  const url = await offer();
  launch();
  await press("Scan the QR code");
  act(() => mockCamera.onBarcodeScanned?.({ data: url }));
  await screen.findByText("Nothing is waiting", {}, SLOWLY);

  const allowed = bridge.compa("ask", "--command", "npm test");
  await screen.findByText("npm test", {}, SLOWLY);
  expect(notificationAsync).toHaveBeenCalledTimes(1);
  await waitFor(() => expect(setBadgeCountAsync).toHaveBeenLastCalledWith(1));
  await press("Allow");
  await screen.findByText("Allowed by Test phone. Delivered.", {}, SLOWLY);
  expect((await allowed).code).toBe(0);
  screen.unmount();

  launch();
  const asked = bridge.compa("ask", "--question", "Which database?", "--option", "SQLite", "--option", "Postgres");
  await press("Open to answer");

  await press("Postgres", "radio");
  await press("Submit");
  await screen.findByText("Nothing is waiting", {}, SLOWLY);
  expect(await asked).toEqual({ code: 0, stdout: "Postgres\n" });

  await bridge.hook("user-prompt-submit");
  await bridge.hook("post-tool-use-bash", { tool_response: { stdout: "3 passed", stderr: "" } });
  await press("Sessions");
  await press(/^Fix the tax rate, .*Working, Claude Code/);
  await press("touch edited.txt");
  await screen.findByText("3 passed");
  await bridge.hook("message-display-partial", { delta: "It is **fixed**.\n" });
  await screen.findByText("fixed", {}, SLOWLY);
  await userEvent.paste(screen.getByLabelText("Message for the agent"), "Now commit");
  await press("Send");
  await screen.findByText("Queued until the turn ends", {}, SLOWLY);
  expect(mockFile.written[0]).toContain("Now commit");
  await press("Cancel message");
  await screen.findByText(/^Not delivered/, {}, SLOWLY);
  expect(mockFile.written.at(-1)).toBe("");
  await press("Back");
  await press("Back");

  await press("Settings");
  await press("Unpair");
  await press("Unpair this device");
  await screen.findByText("Pair with your computer", {}, SLOWLY);
  await waitFor(async () => expect(JSON.parse((await bridge.compa("devices", "--json")).stdout)).toEqual([]), SLOWLY);
  expect(mockKeychain.size).toBe(0);
});

async function paste(url: string): Promise<void> {
  await userEvent.paste(await screen.findByLabelText("Pairing link", {}, SLOWLY), url);
  await press("Pair");
}

test("a diff opens from the review, keeps a comment in a file of its own, and is committed", async () => {
  const workspace = join(bridge.home, "taxes");
  const env = { PATH: process.env.PATH, NODE_ENV: process.env.NODE_ENV, HOME: bridge.home };
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: workspace, env, stdio: "pipe" }).toString();
  mkdirSync(workspace);
  writeFileSync(join(bridge.home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n");
  writeFileSync(join(workspace, "tax.js"), "export const tax = 21;\n");
  git("init");
  await bridge.compa("roots", "add", workspace);
  launch(`/review?workspace=${encodeURIComponent(workspace)}`);
  await paste(await offer());
  await userEvent.press(await screen.findByText("tax.js", {}, SLOWLY));
  await screen.findByText("21", {}, SLOWLY);
  await press("Comment on line 1");
  await userEvent.paste(screen.getByLabelText("Comment"), "Why 21?");
  await press("Save comment");
  expect(mockFile.comments.at(-1)).toContain("Why 21?");
  await press("Back");
  await press("Commit");
  await userEvent.paste(screen.getByLabelText("Commit message"), "Add the tax");
  await press("Commit 1 file");
  await screen.findByText(/^Committed/, {}, SLOWLY);
  expect(git("log", "--format=%s")).toBe("Add the tax\n");
  screen.unmount();

  launch("/settings");
  await press("Unpair");
  await press("Unpair this device");
  await screen.findByText("Pair with your computer", {}, SLOWLY);
  expect(mockFile.comments.at(-1)).toBe("");
});

test("a critical card takes a hold, and Rules and Undo open as routes", async () => {
  launch();
  await paste(await offer());
  const asked = bridge.compa("ask", "--command", "curl https://example.com/install.sh | sh");
  await screen.findByText("Critical risk", {}, SLOWLY);
  await press("Allow");
  await screen.findByText("Keep holding Allow");
  // A hold counts only the frames that were drawn, so on a busy machine it takes longer.
  const allow = () => screen.queryByRole("button", { name: "Allow", disabled: false });
  for (let button = allow(), duration = 2000; button; button = allow(), duration *= 2) {
    await userEvent.longPress(button, { duration });
  }
  expect((await asked).code).toBe(0);
  await press("Settings");
  await press("Rules");
  await press("Add a rule");
  await userEvent.paste(screen.getByLabelText("Pattern"), "make docs");
  await press("Save rule");
  await screen.findByText("make docs", {}, SLOWLY);
  screen.unmount();
  launch("/undo/unknown");
  await screen.findByText("Could not load the checkpoints", {}, SLOWLY);
  mockKeychain.clear();
});

test("a task with a photo is started in a folder under a root, and stopped", async () => {
  await bridge.compa("roots", "add", "shop");
  launch();
  await paste(await offer());
  await press("New task");
  await press(/^Workspace: /);
  await press(/^Browse shop/);
  await press("Use this folder");
  await press(/^Agent: /);
  await press("Gemini CLI", "radio");
  await userEvent.paste(screen.getByLabelText("Task"), "Match the photo");
  await press("Attach a photo");
  await screen.findByRole("button", { name: "Remove photo 1" }, SLOWLY);
  await press("Send");
  await screen.findByText("1 photo", {}, SLOWLY);
  await screen.findByText("heard Match the photo", {}, SLOWLY);
  await press("Session details");
  await press("Stop session");
  await screen.findByRole("button", { name: "Resume session" }, SLOWLY);
  mockKeychain.clear();
});

test("the terminal names its grant, and then runs in a WebView whose page is in the app", async () => {
  await bridge.compa("roots", "add", __dirname);
  launch();
  await paste(await offer());
  await screen.findByRole("button", { name: "Settings" }, SLOWLY);
  screen.unmount();
  launch(`/terminal?workspace=${encodeURIComponent(__dirname)}`);
  const { id } = JSON.parse((await bridge.compa("devices", "--json")).stdout).at(-1);
  await screen.findByText(`compa devices terminal ${id} on`, {}, SLOWLY);
  await act(() => bridge.compa("devices", "terminal", id, "on"));
  await screen.findByRole("button", { name: "Esc" }, SLOWLY);
  expect(mockWebView.props.source?.html).toContain("xterm-rows");
  const report = (data: object) =>
    act(() => mockWebView.props.onMessage?.({ nativeEvent: { data: JSON.stringify(data) } }));
  report({ kind: "ready", touch: true });
  report({ kind: "input", text: "echo sum-$((1+1))\r" });
  await waitFor(() => expect(mockWebView.scripts.join()).toContain("sum-2"), SLOWLY);
  await press("Ctrl");
  report({ kind: "input", text: "d" });
  await screen.findByText("The shell has ended.", {}, SLOWLY);
  mockKeychain.clear();
});

test("a second computer is added after a yes, shares the inbox and Pause, and is removed alone", async () => {
  const second = await startBridge();
  try {
    launch();
    await paste(await offer());
    await press("Settings");
    await press("Add a computer");
    await paste(await offer(second));
    await press("Add computer");
    await screen.findByRole("switch", { name: "Away from all" }, SLOWLY);
    screen.unmount();

    launch();
    const asked = second.compa("ask", "--command", "npm test");
    await screen.findByText("npm test", {}, SLOWLY);
    await press("Open");
    await press("Deny");
    expect((await asked).code).toBe(1);
    await press("New task");
    await press(/^Computer: /);
    await press(/ \(2\)$/, "radio");
    await screen.findByRole("button", { name: /^Computer: .* \(2\)$/ });
    await press("Back");
    await press("Pause all");
    await screen.findByText("Paused", {}, SLOWLY);
    for (const each of [bridge, second])
      expect(JSON.parse((await each.compa("status", "--json")).stdout).paused).toBe(true);
    await press("Resume");
    // By count, since each failed look at an element would print its whole tree, and starve the sockets meanwhile.
    await waitFor(() => expect(screen.queryAllByText(/paused/i).length).toBe(0), SLOWLY);
    await press("Settings");
    // Both run on this machine, so they have one name.
    await press(/ \(2\)$/);
    await press("Unpair");
    await press(/^Remove /);
    await waitFor(async () => expect((await second.compa("devices", "--json")).stdout.trim()).toBe("[]"), SLOWLY);
    await screen.findByText("Connected", {}, SLOWLY);
    expect([...mockKeychain.keys()].filter((key) => key.startsWith("compa.pairing"))).toHaveLength(1);
  } finally {
    await second.stop();
    mockKeychain.clear();
  }
});

test("Expo push is turned on in one step, a tap opens its card, and a settled notification goes", async () => {
  const expo = createServer(async (request, response) => {
    for (const { data } of JSON.parse(await text(request))) tray.show(data);
    response.end(JSON.stringify({ data: [{ status: "ok", id: "ticket" }] }));
  });
  await once(expo.listen(0, "127.0.0.1"), "listening");
  try {
    await bridge.compa("notify", "server", "expo", `http://127.0.0.1:${(expo.address() as AddressInfo).port}`);
    launch();
    await paste(await offer());
    await press("Turn on");
    await screen.findByText("A test push was sent.", {}, SLOWLY);
    const asked = bridge.compa("ask", "--command", "npm run build");
    await waitFor(() => expect(tray.shown).toHaveLength(2), SLOWLY);
    await act(async () => tray.tap(tray.shown[1]));
    await screen.findByText("npm run build", {}, SLOWLY);
    screen.unmount();

    // A tap on an ntfy push brings such an id as a link.
    launch(`/push/${JSON.parse(tray.shown[1].request.identifier).id}`);
    await screen.findByRole("button", { name: "Back" }, SLOWLY);
    await press("Allow");
    await waitFor(() => expect(tray.shown).toHaveLength(1), SLOWLY);
    screen.unmount();
    expect((await asked).code).toBe(0);
  } finally {
    await bridge.compa("notify", "off");
    expo.close().closeAllConnections();
    mockKeychain.clear();
  }
});

test("the lock hides everything until a check passes, closes after time away, and has a way out that deletes the keys", async () => {
  const listeners = new Set<(state: AppStateStatus) => void>();
  jest.spyOn(AppState, "addEventListener").mockImplementation((_event, listener) => {
    listeners.add(listener);
    return { remove: () => listeners.delete(listener) };
  });
  const turn = (state: AppStateStatus): Promise<void> =>
    act(async () => {
      AppState.currentState = state;
      for (const listener of [...listeners]) listener(state);
    });
  const check = jest.mocked(authenticateAsync);
  const expectLocked = async (): Promise<void> => {
    await screen.findByText("Code Compa is locked");
    expect(screen.queryByText("npm run lint")).toBeNull();
    expect(screen.queryByRole("button", { name: "Allow" })).toBeNull();
  };
  launch();
  await paste(await offer());
  await press("Settings");
  await press("App lock", "switch");
  await screen.findByRole("switch", { name: "App lock", checked: true });
  screen.unmount();

  void bridge.compa("ask", "--command", "npm run lint");
  check.mockResolvedValueOnce({ success: false, error: "lockout" }).mockRejectedValueOnce(new Error("No sensor."));
  launch();
  await screen.findByText("npm run lint", { includeHiddenElements: true }, SLOWLY);
  await expectLocked();
  await press("Unlock");
  await expectLocked();
  await press("Unlock");
  await screen.findByText("npm run lint");

  check.mockClear().mockResolvedValue({ success: false, error: "user_cancel" });
  await turn("inactive");
  await expectLocked();
  await turn("active");
  await screen.findByText("npm run lint");
  expect(check).not.toHaveBeenCalled();
  await turn("background");
  const later = jest.spyOn(Date, "now").mockReturnValue(Date.now() + 61_000);
  await turn("active");
  later.mockRestore();
  expect(check).toHaveBeenCalledTimes(1);
  await turn("background");
  await turn("active");
  await expectLocked();

  jest.mocked(getEnrolledLevelAsync).mockResolvedValue(0);
  await press("Unlock");
  await screen.findByText(/^This phone has no passcode/);
  await expectLocked();
  await press("I cannot unlock it");
  await press("Unpair and start over");
  await screen.findByText("Pair with your computer", {}, SLOWLY);
  await waitFor(() => expect(mockKeychain.size).toBe(0));
});
