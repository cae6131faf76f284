import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { eventually, numbered, type Workbench } from "./workbench";

/** An anchor without its line number, as the overlay shows it. */
export function tagOf(anchor = ""): string {
  return anchor.replace(/^\d+[:#]?/, "");
}

/** Waits until every line on screen has the anchor that hashline/read gives it, and returns the screen. */
export function expectAnchors(vs: Workbench, name: string): ReturnType<Workbench["screen"]> {
  return eventually(async () => {
    const top = await vs.run((code) => code.window.activeTextEditor?.visibleRanges[0]?.start.line ?? 0);
    const read = await vs.api("read", { path: name, offset: Math.max(1, top - 1), limit: 60, anchors: true });
    const anchors = (read.anchors ?? []).map(tagOf);
    const screen = await vs.screen();
    const labels = screen.map(({ label }) => label);
    // The blank after the final newline has no label, and a line may be half hidden above the top.
    if (labels.at(-1) === "" && screen.at(-1)?.text === "") labels.pop();
    const from = (first: number) => anchors.slice(first, first + labels.length);
    assert.ok(labels.length > 0);
    assert.deepEqual(labels, from([1, 2].find((first) => from(first).join() === labels.join()) ?? 0));
    return screen;
  });
}

export function overlayTests(vs: Workbench): void {
  const expectNoLabels = () =>
    eventually(async () =>
      assert.deepEqual(
        (await vs.screen()).filter(({ label }) => label),
        [],
      ),
    );

  it("shows the anchors that a read gives, and follows typing and scrolling", async () => {
    await vs.open("follow.txt", numbered(3000));
    const before = await expectAnchors(vs, "follow.txt");
    assert.ok(before.length > 20);

    await vs.select(2, 6);
    await vs.page.keyboard.type(" and more\nnew");
    await vs.expectText("follow.txt", numbered(3000).replace("line 3\n", "line 3 and more\nnew\n"));
    assert.equal((await expectAnchors(vs, "follow.txt"))[3]?.text, "new");

    await vs.select(1999, 0);
    await eventually(async () => assert.ok((await vs.screen()).some(({ text }) => text === "line 1999")));
    await expectAnchors(vs, "follow.txt");

    await vs.page.keyboard.press("Control+a");
    await vs.page.keyboard.type("short");
    await vs.expectText("follow.txt", "short");
    await expectAnchors(vs, "follow.txt");
  });

  it("works with no language, no final newline, CRLF and no file", async () => {
    await vs.open("NOTES", "one\r\n\r\nthree");
    assert.equal((await expectAnchors(vs, "NOTES")).filter(({ label }) => label).length, 3);
    await vs.command("workbench.action.files.newUntitledFile");
    await vs.page.locator('.monaco-editor.focused[data-uri^="untitled"]').waitFor();
    await vs.page.keyboard.type("draft");
    await eventually(async () => assert.match((await vs.screen())[0]?.label ?? "", /^[a-z]{2}$/));
  });

  it("moves no text and covers none, whether or not lines wrap", async () => {
    const text = "top\n\tone\n\n" + "word ".repeat(60) + "end\nlast\n";
    /** The box of each row's text and of the cursor, and how far right of its row's text each label starts. */
    const layout = () =>
      vs.page.evaluate(() => {
        const all = (selector: string) => [...document.querySelectorAll(`.editor-instance ${selector}`)];
        const boxes = [...all(".view-line > span"), ...all(".cursor")].map((element) => {
          const { left, right, top } = element.getBoundingClientRect();
          return [top, left, right].map(Math.round).join();
        });
        const gaps = all('.view-line [class*="TextEditorDecorationType"]').map(
          (label) => parseFloat(getComputedStyle(label, "::after").left) - (label.parentElement?.offsetWidth ?? NaN),
        );
        return { boxes: boxes.sort(), gaps };
      });
    for (const name of ["unwrapped.txt", "wrapped.md"]) {
      await vs.configure({ "hashline.showAnchors": false });
      await vs.open(name, text);
      await vs.select(2, 0);
      await expectNoLabels();
      const bare = await eventually(async () => {
        const [first, second] = [await layout(), await setTimeout(300).then(layout)];
        assert.deepEqual(first, second);
        return second;
      });
      await vs.configure({ "hashline.showAnchors": null });
      await eventually(async () => {
        const { boxes, gaps } = await layout();
        assert.equal(gaps.filter((gap) => gap > 0).length, 5);
        assert.deepEqual(boxes, bare.boxes);
      });
    }
  });

  it("lets a click in the gutter set a breakpoint", async () => {
    await vs.configure({ "debug.allowBreakpointsEverywhere": true });
    await vs.open("breakpoint.txt", numbered(3));
    await expectAnchors(vs, "breakpoint.txt");
    const breakpoints = () => vs.run((code) => code.debug.breakpoints.length);
    assert.equal(await breakpoints(), 0);
    await vs.page.locator(".editor-instance .margin-view-overlays").click({ position: { x: 8, y: 28 } });
    await eventually(async () => assert.equal(await breakpoints(), 1));
    await vs.command("workbench.debug.viewlet.action.removeAllBreakpoints");
  });

  it("labels both sides of a fold, and each of two editors of one file", async () => {
    await vs.open("folded.txt", "head\n" + "  body\n".repeat(300) + "tail\n");
    const anchors = (await vs.anchors("folded.txt")).map(tagOf);
    const labels = async () => (await vs.screen()).map(({ label }) => label);
    await vs.command("workbench.action.splitEditor");
    await vs.page.locator(".editor-group-container").nth(1).locator(".monaco-editor.focused").waitFor();
    await eventually(async () => {
      await vs.command("editor.foldAll");
      assert.deepEqual(await labels(), [anchors[0], anchors[301], ""]);
    });
    await vs.command("workbench.action.focusFirstEditorGroup");
    await eventually(async () => assert.deepEqual((await labels()).slice(0, 3), anchors.slice(0, 3)));
  });

  it("is toggled by one command", async () => {
    await vs.configure({ "hashline.showAnchors": null });
    await vs.open("toggle.txt", numbered(5));
    await expectAnchors(vs, "toggle.txt");
    await vs.command("hashline.toggleAnchors");
    await expectNoLabels();
    await vs.command("hashline.toggleAnchors");
    await expectAnchors(vs, "toggle.txt");
  });

  it("follows the server's settings without a restart", async () => {
    await vs.open("scheme.txt", numbered(5));
    await vs.configure({ "hashline.scheme": "chunk", "hashline.hashLength": 4 });
    await eventually(async () => assert.match((await vs.screen())[0]?.label ?? "", /^[a-z]{4}:[a-z]{4}$/));
    await expectAnchors(vs, "scheme.txt");
    await vs.configure({ "hashline.hints": "anchor" });
    await eventually(async () => assert.match((await vs.screen())[0]?.label ?? "", /^1:[a-z]{4}:[a-z]{4}$/));
    await vs.configure({ "hashline.hints": "off" });
    await expectNoLabels();
  });

  it("leaves another server's inlay hints whole, and can draw ours as inlay hints", async () => {
    // Just under the editor's limit for a line, so that it would be cut if the overlay counted against it.
    const long = ": " + "T".repeat(40);
    await vs.run((code, long) => {
      code.languages.registerInlayHintsProvider(
        { pattern: "**/hints.txt" },
        {
          async provideInlayHints() {
            await new Promise((resolve) => globalThis.setTimeout(resolve, 100));
            return [
              new code.InlayHint(new code.Position(0, 1), long),
              new code.InlayHint(new code.Position(1, 1), ": int"),
            ];
          },
        },
      );
    }, long);
    await vs.open("hints.txt", "a = 1\nb = 2\n");
    await vs.select(1, 5);
    await vs.page.keyboard.type("3");
    await eventually(async () => {
      const texts = (await expectAnchors(vs, "hints.txt")).map(({ text }) => text);
      assert.deepEqual(texts, [`a${long} = 1`, "b: int = 23", ""]);
    });

    await vs.configure({ "hashline.display": "inlayHints" });
    await expectNoLabels();
    const anchors = await vs.anchors("hints.txt");
    await eventually(async () =>
      assert.match((await vs.screen())[1]?.text ?? "", new RegExp(`^ *${tagOf(anchors[1])} +b: int = 23$`)),
    );
  });
}
