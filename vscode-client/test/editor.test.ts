// Starting VS Code is slow, so the suites share one window and each test has files of its own.
import { after, afterEach, before, describe } from "node:test";
import { agentTests } from "./agents";
import { commandTests } from "./commands";
import { cursorTests } from "./cursors";
import { guardTests } from "./guards";
import { languageTests } from "./languages";
import { lifecycleTests, untrustedTests } from "./lifecycle";
import { mergeTests } from "./merge";
import { overlayTests } from "./overlay";
import { raceTests } from "./race";
import { reloadTests } from "./reload";
import { reviewTests } from "./review";
import { savingTests } from "./saving";
import { toolTests } from "./tools";
import { Workbench } from "./workbench";

describe("VS Code", { timeout: 2_400_000 }, () => {
  const vs = new Workbench();
  // Without the watcher, a change on disk reaches a buffer only if the extension brings it in.
  before(() => vs.start({ settings: { "files.watcherExclude": { "**/unwatched*": true } } }));
  after(() => vs.stop());
  afterEach(() => vs.reset());

  describe("the overlay", () => overlayTests(vs));
  describe("outside agents", () => agentTests(vs));
  describe("cursors and folds", () => cursorTests(vs));
  describe("merging", () => mergeTests(vs));
  describe("review", () => reviewTests(vs));
  describe("saving and reloading", () => savingTests(vs));
  describe("commands", () => commandTests(vs));
  describe("tools and the API", () => toolTests(vs));
  describe("under typing", () => raceTests(vs));
  describe("guards", () => guardTests(vs));
  describe("the server's life", () => lifecycleTests(vs));
  describe("other language servers", () => languageTests(vs));
  describe("a new window", () => reloadTests(vs));
});

describe("VS Code in an untrusted workspace", { timeout: 300_000 }, untrustedTests);
