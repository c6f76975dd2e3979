import { describe, expect, test } from "vitest";
import { codeOf } from "../../src/core/errors.ts";
import { localDisk } from "../../src/store/disk.ts";
import { Folder } from "../../src/store/folder.ts";
import { scratch } from "../support/rig.ts";
import { NO_LUCK, SEED, seeded } from "./support/faults.ts";
import { SimulatedDisk } from "./support/simulated-disk.ts";

const real = () => new Folder(localDisk(), scratch());

function simulated(disk = new SimulatedDisk()) {
  if (!disk.stat("/root")) disk.makeFolder("/root");
  disk.syncFolder("/");
  return new Folder(disk, "/root");
}

function outcomeOf(work: () => unknown) {
  try {
    return work();
  } catch (error) {
    return codeOf(error) ?? error;
  }
}

describe.each([
  ["the real disk", real],
  ["the simulated disk", () => simulated()],
])("%s", (_, open) => {
  function furnished() {
    const root = open();
    root.makeFolders("folder/inner");
    root.create("file", ["one", "two"], 0o640);
    return root;
  }

  test("reads what was written, whole or in part", () => {
    const root = furnished();
    const parts = [root.read("file"), root.read("file", 2, 3), root.read("file", 9)];
    expect(parts.map(String)).toEqual(["onetwo", "etw", ""]);
    expect(root.stat("file")).toMatchObject({ kind: "file", size: 6, mode: 0o640 });
    expect(root.list("folder")).toEqual([{ name: "inner", kind: "folder" }]);
  });

  test.each(["absent", "file/below"])("finds nothing at %s", (path) => {
    const root = furnished();
    const found = [root.stat(path), root.read(path), root.list(path)];
    expect(found).toEqual([undefined, undefined, []]);
    expect(root.disk.canWrite(root.path(path))).toBe(false);
  });

  test("an open file follows its content through a link, a rename and a removal", () => {
    const root = furnished();
    const writers = [1, 2].map(() => root.disk.append(root.path("file")));
    root.link("file", "twin");
    root.rename("twin", "folder/moved");
    root.remove("file");
    for (const [index, file] of writers.entries()) {
      file.write(Buffer.from(`${index}`));
      file.close();
    }
    expect([root.names(""), String(root.read("folder/moved"))]).toEqual([["folder"], "onetwo01"]);
  });

  test.each([
    ["create", "file", "", "EEXIST"],
    ["create", "absent/new", "", "ENOENT"],
    ["makeFolder", "folder", "", "EEXIST"],
    ["makeFolder", "file/new", "", "ENOTDIR"],
    ["syncFolder", "absent", "", "ENOENT"],
    ["syncFolder", "file", "", "ENOTDIR"],
    ["link", "file", "folder", "EEXIST"],
    ["link", "absent", "new", "ENOENT"],
    ["rename", "absent", "file", "ENOENT"],
    ["rename", "file", "absent/new", "ENOENT"],
    ["rename", "file", "folder", "EISDIR"],
    ["removeFile", "absent", "", "ENOENT"],
    ["removeFolder", "folder", "", "ENOTEMPTY"],
  ] as const)("%s %s %s fails with %s", (method, path, to, code) => {
    const root = furnished();
    const second = (to ? root.path(to) : undefined) as never;
    expect(outcomeOf(() => root.disk[method](root.path(path), second))).toBe(code);
  });
});

test("both disks answer 2,000 random calls alike", () => {
  const random = seeded(SEED);
  const roots = [real(), simulated()];
  const paths = ["a", "b", "a/a", "a/b", "b/a", "a/a/a"];
  const calls: ((root: Folder, path: string, to: string) => unknown)[] = [
    (root, path, to) => root.create(path, [to]),
    (root, path) => root.disk.makeFolder(root.path(path)),
    (root, path) => root.disk.removeFile(root.path(path)),
    (root, path) => root.disk.removeFolder(root.path(path)),
    (root, path) => root.sync(path),
    (root, path) => [root.names(path), root.hash(path)],
    // The store links and renames only files, and never onto a folder above them.
    (root, path, to) => root.stat(path)?.kind === "file" && root.link(path, to),
    (root, path, to) =>
      root.stat(path)?.kind === "file" && !path.startsWith(to) && root.rename(path, to),
  ];
  for (let count = 0; count < 2000; count++) {
    const [call, path, to] = [random.pick(calls), random.pick(paths), random.pick(paths)];
    const [expected, found] = roots.map((root) => outcomeOf(() => call(root, path, to)));
    expect(found, `${String(call)} ${path} ${to}`).toEqual(expected);
  }
});

test("a simulated power cut keeps a file only if both its bytes and its name were synced", () => {
  const disk = new SimulatedDisk();
  const root = simulated(disk);
  root.create("whole", ["text"]);
  disk.create(root.path("hollow")).write(Buffer.from("text"));
  root.sync("");
  root.create("nameless", ["text"]);
  const after = simulated(disk.afterPowerCut(NO_LUCK));
  const files = after.names("").map((name) => [name, String(after.read(name))]);
  expect(Object.fromEntries(files)).toEqual({ hollow: "", whole: "text" });
});
