import type { LinkState } from "@compa/client";
import type { IconName } from "../ui/icon.tsx";

interface Obstacle {
  icon: IconName;
  title: string;
  advice: string;
}

const PAIR_AGAIN = "run `compa pair` on the computer and scan the new code.";

/** A state of the link that waiting will not mend, and the way out. */
export function obstacleOf(link: LinkState): Obstacle | undefined {
  switch (link.kind) {
    case "removed":
      return {
        icon: "computer",
        title: "This device was removed from this computer",
        advice: `To use it again, ${PAIR_AGAIN}`,
      };
    case "expired":
      return {
        icon: "clock",
        title: "This pairing has expired",
        advice: `It went unused for too long. To go on, ${PAIR_AGAIN}`,
      };
    case "wrong-network":
      return {
        icon: "offline",
        title: "This pairing belongs to another network",
        advice: `A pairing made over plain HTTP works only where it was made. Go back to that network, or ${PAIR_AGAIN}`,
      };
    case "outdated":
      return link.side === "app"
        ? {
            icon: "warning",
            title: "This app is too old",
            advice: "The computer has a newer Code Compa. Update the app, or reload this page if it is in a browser.",
          }
        : {
            icon: "warning",
            title: "The computer’s Code Compa is too old",
            advice: "Update it there, then run `compa stop` and `compa`. This device stays paired.",
          };
    default:
      return undefined;
  }
}
