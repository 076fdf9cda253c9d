import { type ReactNode, useEffect, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { AppRoot } from "../app-root.tsx";
import type { WorkbenchProps } from "../navigation.ts";
import { Screen } from "../screens/screen.tsx";
import { Hub } from "../state/hub.ts";
import { takeOffer } from "../state/offers.ts";
import { lazyScreen } from "../ui/lazy-screen.tsx";
import { webHost } from "./host.ts";
import { navigation, routeOf, takeFragment, watchAddress } from "./router.ts";

// A static host sends no `frame-ancestors`, and a page that frames ours could steer a tap onto Allow.
if (window.top !== window) throw new Error("Code Compa does not run inside another page.");

const Desk = lazyScreen<WorkbenchProps>(async () => (await import("../workbench/desk/desk.tsx")).Desk);
const hub = new Hub(webHost);

function takeOpenedOffer(): void {
  const offer = takeFragment();
  if (offer) void takeOffer(hub, offer);
}

function Routes(): ReactNode {
  const search = useSyncExternalStore(watchAddress, () => location.search);
  // When the control that had the focus has gone with its screen, a screen reader starts again at the new heading.
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new address.
  useEffect(() => {
    const heading = document.querySelector<HTMLElement>('[role="heading"]');
    if (!heading || document.activeElement !== document.body) return;
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
  }, [search]);
  return <Screen route={routeOf(search)} navigation={navigation} Workbench={Desk} />;
}

// An iPhone may start its Home Screen app at the address that was first opened, whose code is long spent.
if (webHost.homeScreen === "installed") takeFragment();
takeOpenedOffer();
addEventListener("hashchange", takeOpenedOffer);

const tap = new URLSearchParams(location.search).get("push");
import("../push/web.ts").then(
  ({ startPush }) => startPush(hub, tap),
  () => hub.notify("Notifications could not be loaded. Reload this page."),
);

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <AppRoot hub={hub}>
      <Routes />
    </AppRoot>,
  );
}
