// What other extensions get from activate(). A refusal rejects with an error that has `message` and `data.code`.
import * as protocol from "./protocol";
import type { Server } from "./server";

export interface Api {
  read(params: protocol.ReadParams): Promise<protocol.ReadResult>;
  grep(params: protocol.GrepParams): Promise<protocol.GrepResult>;
  files(params: protocol.FilesParams): Promise<protocol.TextResult>;
  lookup(params: protocol.LookupParams): Promise<protocol.TextResult>;
  apply(params: protocol.ApplyParams): Promise<protocol.ApplyResult>;
}

export function createApi(server: Server): Api {
  return {
    read: (params) => server.request(protocol.Read, params),
    grep: (params) => server.request(protocol.Grep, params),
    files: (params) => server.request(protocol.Files, params),
    lookup: (params) => server.request(protocol.Lookup, params),
    // Always pushed: a caller that applied the edit itself would race with the person's typing.
    apply: (params) => server.request(protocol.Apply, { ...params, push: !params.dryRun }),
  };
}
