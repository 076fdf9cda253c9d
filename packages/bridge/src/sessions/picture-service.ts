import { pictureType } from "@compa/local/files/picture";
import type { Database } from "@compa/local/sqlite";
import { PictureService } from "@compa/proto/picture";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Api } from "../server/api.ts";
import { readPicture } from "./picture-store.ts";
import type { Sessions } from "./sessions.ts";

export function servePictures(api: Api, sessions: Sessions, database: Database): void {
  api.add(PictureService, {
    getPicture({ session, id }, { caller }) {
      sessions.get(session, caller);
      const data = readPicture(database, session, id);
      if (!data) throw new ConnectError("This picture is no longer kept. Ask the agent for a new one.", Code.NotFound);
      return { data, mediaType: pictureType(data) };
    },
  });
}
