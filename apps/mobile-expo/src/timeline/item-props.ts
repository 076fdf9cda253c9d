import type { Item } from "@compa/proto/session";

/** What the row of an item is given. */
export interface ItemProps {
  item: Item;
  session: string;
  unfolded: boolean;
  actions: ItemActions;
}

export interface ShownPicture {
  id: string;
  /** Of the call that returned it. */
  title: string;
}

export interface ItemActions {
  enlarge(picture: ShownPicture): void;
  toggle(item: Item): void;
  readAll(item: Item): void;
  openRequest(id: string): void;
}
