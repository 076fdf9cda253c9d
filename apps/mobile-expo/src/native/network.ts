import { addNetworkStateListener, getIpAddressAsync, getNetworkStateAsync, type NetworkState } from "expo-network";

let online = true;

function note({ isConnected }: NetworkState): void {
  online = isConnected !== false;
}

export const isOnline = (): boolean => online;

export const ownAddress = (): Promise<string | undefined> => getIpAddressAsync().catch(() => undefined);

export function watchNetwork(onChange: () => void): () => void {
  // Without an answer the network counts as there, and a try shows whether it is.
  getNetworkStateAsync().then(note, () => undefined);
  const subscription = addNetworkStateListener((state) => {
    note(state);
    onChange();
  });
  return () => subscription.remove();
}
