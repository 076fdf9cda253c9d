// expo-notifications, with a tray that a test can fill and tap.
interface Presented {
  request: { identifier: string; content: { data: object } };
}

let onTap: ((response: { notification: Presented }) => void) | undefined;

export const tray = {
  shown: [] as Presented[],
  show: (data: object) => tray.shown.push({ request: { identifier: JSON.stringify(data), content: { data } } }),
  tap: (notification: Presented) => onTap?.({ notification }),
};

export const AndroidImportance = {};
export const setBadgeCountAsync = jest.fn();
export const setNotificationChannelAsync = jest.fn();
export const requestPermissionsAsync = async () => ({ granted: true });
export const getExpoPushTokenAsync = async () => ({ data: "ExponentPushToken[test-phone]" });
export const getLastNotificationResponse = () => null;
export const clearLastNotificationResponse = () => {};
export const getPresentedNotificationsAsync = async () => tray.shown;

export async function dismissNotificationAsync(identifier: string) {
  tray.shown = tray.shown.filter(({ request }) => request.identifier !== identifier);
}

export function addNotificationResponseReceivedListener(listener: typeof onTap) {
  onTap = listener;
  return { remove: () => (onTap = undefined) };
}
