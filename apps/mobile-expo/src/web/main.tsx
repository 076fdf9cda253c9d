import { type ReactNode, useEffect, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { AppRoot } from "../app-root.tsx";
import { Screen } from "../screens/screen.tsx";
import { App } from "../state/app.ts";
import { webHost } from "./host.ts";
import { navigation, routeOf, takeFragment, watchAddress } from "./router.ts";

const app = new App(webHost);

function takeOffer(): void {
  const offer = takeFragment();
  if (offer) void app.link.takeOffer(offer);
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
  return <Screen route={routeOf(search)} navigation={navigation} />;
}

// First, so that an offer knows which device it replaces.
app.link.resume();
takeOffer();
addEventListener("hashchange", takeOffer);

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <AppRoot app={app}>
      <Routes />
    </AppRoot>,
  );
}
